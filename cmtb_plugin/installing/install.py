"""Installing AllenNLP beside a current PyTorch, which its own pins forbid."""

import logging
import subprocess
import sys
import sysconfig
from pathlib import Path

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import text_output

logger = logging.getLogger(__name__)

_PACKAGES = ("allennlp==2.10.1", "allennlp-models==2.10.1", "setuptools<81")
# uv would keep an installed GPU build, whose version satisfies every requirement.
_CPU_BUILD = (
    "--torch-backend=cpu",
    "--reinstall-package=torch",
    "--reinstall-package=torchvision",
)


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


def set_up(cpu: bool = False) -> None:
    """Brings every package to a wanted version, whatever is installed now."""
    _install(cpu)
    _prevent_nltk_download()
    add_startup_hook(Path(sysconfig.get_path("purelib")))
    _check_import()


def _install(cpu: bool) -> None:
    command = [sys.executable, "-m", "uv", "pip", "install", "--compile-bytecode"]
    command += ["--python", sys.executable, *(_CPU_BUILD if cpu else ())]
    # On Python 3.10, AllenNLP's own pins can be met.
    if sys.version_info >= (3, 11):
        # uv would cut a path with spaces in it, so the file is named from its own folder.
        command += ["--override", "overrides.txt"]
    if subprocess.run([*command, *_PACKAGES], cwd=Path(__file__).parent).returncode:
        raise CmtbError(
            "uv could not install AllenNLP; its message is above.\n"
            "uv takes a package index from UV_DEFAULT_INDEX, not from pip's settings."
            + ("\nWith --cpu, it also has to reach PyTorch's own index." if cpu else "")
        )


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
