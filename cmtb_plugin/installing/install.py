"""Installing AllenNLP beside a current PyTorch, which its own pins forbid."""

import logging
import platform
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import text_output

logger = logging.getLogger(__name__)

_PACKAGES = ("allennlp==2.10.1", "allennlp-models==2.10.1", "setuptools<81")
# uv would keep the other build, whose version satisfies every requirement.
_OTHER_BUILD = ("--reinstall-package=torch", "--reinstall-package=torchvision")
# What the PyTorch of overrides.txt needs.
_OLDEST_GPU, _OLDEST_DRIVER, _OLDEST_MACOS = 7.5, 580, 14

# Python runs such a line of a .pth file as it starts. It does no harm once cmtb is uninstalled.
_HOOK = """\
if "allennlp" in "".join(sys.orig_argv[:3]):
    try:
        from cmtb_plugin.startup import on_python_start
    except ImportError:
        pass
    else:
        on_python_start()
"""


def set_up(build: str | None = None) -> None:
    """Brings every package to a wanted version, whatever is installed now.

    `build` is PyTorch's, "cpu" or "gpu". By default it is the installed one, or the one that fits.
    """
    _check_system()
    installed = _installed_build()
    wanted = build or installed or ("gpu" if _has_usable_gpu() else "cpu")
    done = _install(wanted, installed)
    if not done and wanted == "cpu" and _has_two_builds() and not (build or installed):
        logger.warning("PyTorch's own index, which has the small build, failed. Taking PyPI's.")
        done = _install(wanted := "gpu", installed)
    if not done:
        own_index = "\nFor the CPU build, it also has to reach PyTorch's own index."
        raise CmtbError(
            "uv could not install AllenNLP; its message is above.\n"
            "uv takes a package index from UV_DEFAULT_INDEX, not from pip's settings."
            + own_index
            * (wanted == "cpu" and _has_two_builds())
        )
    _prevent_nltk_download()
    add_startup_hook(Path(sysconfig.get_path("purelib")))
    _check_import()


def _check_system() -> None:
    release, _, machine = platform.mac_ver()
    if release and (machine != "arm64" or int(release.partition(".")[0]) < _OLDEST_MACOS):
        raise CmtbError(
            f"PyTorch needs a Mac with Apple silicon and macOS {_OLDEST_MACOS} or later, and this "
            f"Python runs on {machine} and macOS {release}.\n"
            "Train on another computer. A model that is exported there parses here without PyTorch."
        )


def _has_two_builds() -> bool:
    """Elsewhere, PyPI's PyTorch is for the CPU only."""
    return platform.system() == "Linux"


def _installed_build() -> str | None:
    try:
        return "cpu" if metadata.version("torch").endswith("+cpu") else "gpu"
    except metadata.PackageNotFoundError:
        return None


def _has_usable_gpu() -> bool:
    command = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        return any(
            float(capability) >= _OLDEST_GPU and int(driver.partition(".")[0]) >= _OLDEST_DRIVER
            for capability, driver in (line.split(",") for line in lines)
        )
    except (OSError, ValueError):  # There is no driver, or one too old for the question.
        return False


def _install(build: str, installed: str | None) -> bool:
    command = [sys.executable, "-m", "uv", "pip", "install", "--compile-bytecode"]
    # uv would cut a path with spaces in it, so the file is named from its own folder.
    command += ["--python", sys.executable, "--override", "overrides.txt"]
    if _has_two_builds():
        command += ["--torch-backend=cpu"] * (build == "cpu")
        command += _OTHER_BUILD * (installed not in (None, build))
    return not subprocess.run([*command, *_PACKAGES], cwd=Path(__file__).parent).returncode


def _prevent_nltk_download() -> None:
    """Without this folder, allennlp-models tries a download on every import. Nothing uses it."""
    punkt = Path("nltk_data", "tokenizers", "punkt")
    try:
        (sys.prefix / punkt).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        logger.warning(
            "Cannot make %s: %s. AllenNLP will try a needless download each time that it starts. "
            "To stop that, make the empty folder ~/%s.",
            sys.prefix / punkt,
            error.strerror,
            punkt,
        )


def add_startup_hook(site_packages: Path) -> None:
    with text_output(site_packages / "cmtb_startup.pth") as file:
        print(f"import sys; exec({_HOOK!r})", file=file)


def _check_import() -> None:
    # This process may hold modules from before the install.
    program = "import allennlp.commands, cmtb_plugin.parser.plugin"
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    if finished.returncode:
        cause = finished.stderr.strip().rpartition("\n")[2] or f"status {finished.returncode}"
        raise CmtbError(
            f"AllenNLP is installed, but cannot be imported: {cause}\n"
            "Uninstall the package that this names and run `cmtb setup` again, "
            "or start from a new environment."
        )
