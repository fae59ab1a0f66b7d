"""An exported model as a wheel, which pip installs without PyTorch, spaCy or a compiler.

The wheel has its own copy of cmtb, out of sight of other packages. It cannot depend on
cmtb-plugin, which brings all that training needs, nor share files with it or with other models.
"""

import base64
import hashlib
import re
import time
import unicodedata
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import cmtb_plugin
from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.exported import ExportedModel
from cmtb_plugin.parsing.model_report import as_text, facts_of
from cmtb_plugin.storage.atomic import PathLike, atomic_path

LIGHT_REQUIREMENTS = (
    "backports.zstd; python_version < '3.14'",
    "defusedxml", "fastapi", "filelock", "jinja2", "numpy", "onnxruntime>=1.18",
    "platformdirs", "py3langid>=0.4", "pycountry", "pyicu-wheels", "python-multipart", "regex",
    "tokenizers>=0.19,<1",  # Version 1 has another interface.
    "tqdm", "udtools>=0.2.9,<0.3", "usfmtc>=0.4.10", "uvicorn", "xopen>=2",
)  # fmt: skip

_PACKAGE = Path(cmtb_plugin.__file__).parent
_NOTICE = "LICENSE is that of the code. The model has the terms of the data that it learnt from."
_MODULE = '''\
"""A parser that `cmtb export` wrote. `load()` gives it, as cmtb_plugin.load_parser does."""

import sys
from pathlib import Path

MODEL = Path(__file__).with_name("model.cmtb")

_CODE = str(Path(__file__).with_name("code"))
# Last, so that a program which has the whole of cmtb goes on using that.
sys.path.append(_CODE)


def load(**options):
    from cmtb_plugin import load_parser

    return load_parser(MODEL, **options)


def main():
    sys.path.insert(0, _CODE)
    from cmtb_plugin.cli.packaged import main

    return main(__name__.replace("_", "-"), MODEL, sys.argv[1:])
'''


def package_name(model: PathLike) -> str:
    """`cmtb_wo` for wo.cmtb. The command has hyphens where this has underscores."""
    stem = unicodedata.normalize("NFKD", Path(model).stem).encode("ascii", "ignore").decode()
    name = "_".join(["cmtb", *re.findall("[a-z0-9]+", stem.lower())])
    if name in ("cmtb", "cmtb_plugin"):
        raise CmtbError(
            f"a wheel cannot be named after {model}.\nName the file in Latin letters, as wo.cmtb."
        )
    return name


def write_wheel(model: PathLike, folder: PathLike) -> Path:
    """It replaces the earlier wheels of its name there, so that a pattern finds only one."""
    name, stored = package_name(model), ExportedModel(model)
    files = {
        f"{name}/__init__.py": _MODULE.encode(),
        f"{name}/model.cmtb": Path(model).read_bytes(),
    }
    files |= {f"{name}/code/{path}": content for path, content in _own_code()}
    # pip installs the highest version that it is offered, and none that it has already.
    version = f"{cmtb_plugin.__version__}.post{time.strftime('%Y%m%d%H%M%S', time.gmtime())}"
    command, info = name.replace("_", "-"), f"{name}-{version}.dist-info"
    texts = {
        "METADATA": [
            "Metadata-Version: 2.4", f"Name: {command}", f"Version: {version}",
            f"Summary: A dependency parser for {display_name(stored.language)}",
            "License-File: LICENSE", "License-File: NOTICE",
            "Requires-Python: >=3.10", *(f"Requires-Dist: {x}" for x in LIGHT_REQUIREMENTS),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0", "Generator: cmtb", "Root-Is-Purelib: true", "Tag: py3-none-any"
        ],
        "entry_points.txt": ["[console_scripts]", f"{command} = {name}:main"],
        "licenses/LICENSE": _licence().splitlines(),
        "licenses/NOTICE": [_NOTICE, "", as_text(facts_of(stored))],
    }  # fmt: skip
    files |= {f"{info}/{file}": _joined(lines) for file, lines in texts.items()}
    record = [f"{path},sha256={_digest(content)},{len(content)}" for path, content in files.items()]
    files[f"{info}/RECORD"] = _joined([*record, f"{info}/RECORD,,"])
    wheel = Path(folder, f"{name}-{version}-py3-none-any.whl")
    with atomic_path(wheel) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as file:
        for path, content in files.items():
            file.writestr(path, content, zipfile.ZIP_STORED if path.endswith(".cmtb") else None)
    for earlier in set(wheel.parent.glob(f"{name}-*-py3-none-any.whl")) - {wheel}:
        earlier.unlink()
    return wheel


def _licence() -> str:
    return next(x for x in metadata.files("cmtb-plugin") or () if x.name == "LICENSE").read_text()


def _own_code() -> Iterator[tuple[str, bytes]]:
    for path in sorted(_PACKAGE.rglob("*")):
        relative = path.relative_to(_PACKAGE.parent)
        is_base = "pretrained" in relative.parts and path.suffix != ".py"
        if path.is_file() and not is_base and not {"__pycache__", "starter"} & set(relative.parts):
            yield relative.as_posix(), path.read_bytes()


def _joined(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
