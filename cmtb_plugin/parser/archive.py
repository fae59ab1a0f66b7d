"""Opening the model.tar.gz of `allennlp train`, or a packed base."""

import importlib
from pathlib import Path
from typing import Any, NamedTuple

from allennlp.models.archival import load_archive

from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.errors import CmtbError, is_out_of_memory
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.packed_base import unpack_base
from cmtb_plugin.parser.runs import DamagedArchive, archive_path, write_archive
from cmtb_plugin.pretrained.devices import chosen_device, gpu_number

__all__ = ["DamagedArchive", "archive_path", "load_model", "write_archive"]


class Loaded(NamedTuple):
    model: CrossLingualParser
    config: dict[str, Any]


def load_model(archive: Path) -> CrossLingualParser:
    """Onto the `chosen_device`, ready to parse."""
    return load_with_config(archive).model


def load_with_config(archive: Path) -> Loaded:
    importlib.import_module("cmtb_plugin.parser.plugin")
    try:
        if archive.suffix == BASE.suffix:
            base, keys = unpack_base(archive)
            return Loaded(base.to(chosen_device()).eval(), keys)
        model, config, *_ = load_archive(archive, cuda_device=gpu_number(chosen_device()))
    except CmtbError:
        raise
    except Exception as error:  # AllenNLP and PyTorch raise nothing narrower.
        raise CmtbError(f"cannot load {archive}: {_cause(error)}") from error
    if not isinstance(model, CrossLingualParser):
        raise CmtbError(f"{archive} holds a {type(model).__name__}, not a cmtb parser.")
    return Loaded(model.eval(), config.as_dict(quiet=True))


def _cause(error: Exception) -> str:
    if is_out_of_memory(error):
        return "out of memory.\nFree some memory, or choose another device."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"{type(error).__name__}: {error}"
