"""Installing AllenNLP beside a current PyTorch, which its own pins forbid."""

import importlib.util
import subprocess
import sys
from pathlib import Path

from cmtb_plugin.errors import CmtbError

_PACKAGES = ("allennlp==2.10.1", "allennlp-models==2.10.1", "setuptools<81")


def set_up() -> None:
    if sys.version_info >= (3, 11) and not importlib.util.find_spec("allennlp_models"):
        # uv would cut a path with spaces in it, so the file is named from its own folder.
        command = [sys.executable, "-m", "uv", "pip", "install", "--compile-bytecode"]
        command += ["--python", sys.executable, "--override", "overrides.txt", *_PACKAGES]
        if subprocess.run(command, cwd=Path(__file__).parent).returncode:
            raise CmtbError(
                "uv could not install AllenNLP; its message is above.\n"
                "uv takes a package index from UV_DEFAULT_INDEX, not from pip's settings."
            )
    # Without this folder, allennlp-models tries a download on every import. Nothing here uses it.
    Path(sys.prefix, "nltk_data", "tokenizers", "punkt").mkdir(parents=True, exist_ok=True)
