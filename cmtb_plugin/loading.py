"""Opening a trained parser."""

from pathlib import Path

from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.pretrained.devices import asked_device, on_device
from cmtb_plugin.startup import importing_quickly
from cmtb_plugin.storage.atomic import PathLike

EXPORTED_SUFFIX = ".cmtb"

_START_OF_A_BUNDLE = b"PK\x03\x04"


def load_parser(
    path: PathLike,
    language: str | None = None,
    probabilities: bool = False,
    device: str | None = None,
    keep: bool = False,
) -> Parser:
    """Load the file of `cmtb export`, a model.tar.gz, or a run's folder.

    An exported file runs on the CPU. By default, the others go to the GPU if there is one.
    """
    with on_device(device):
        model = _exported(path) if is_exported(path) else _archived(path)
    return Parser(model, language, probabilities, keep)


def is_exported(path: PathLike) -> bool:
    """By its start, or by its name, so that one with a damaged start is still called damaged."""
    path = Path(path)
    if path.suffix == EXPORTED_SUFFIX:
        return not path.is_dir()
    if path.suffix == BASE.suffix or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(len(_START_OF_A_BUNDLE)) == _START_OF_A_BUNDLE
    except OSError as error:
        raise CmtbError(f"cannot read {path}: {error.strerror}.") from error


def _exported(path: PathLike) -> Engine:
    from cmtb_plugin.export.exported import ExportedModel

    if asked_device() not in (None, "cpu"):
        raise CmtbError(f"{path} runs on the CPU only.\nFor a GPU, give the run's model.tar.gz.")
    return ExportedModel(path)


def _archived(path: PathLike) -> Engine:
    with importing_quickly():
        from cmtb_plugin.parser.archive import archive_path, load_model

        return load_model(archive_path(path))
