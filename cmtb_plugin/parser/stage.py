"""An earlier stage of a recipe: a whole `allennlp train`, run once and kept in the cache.

A training reader declares the files that it reads by `inputs(data_path)`. By `settings_key()` it
may add what else its trees depend on, beside its keys in the config.
"""

import copy
import importlib
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.runs import ARCHIVE, CONFIG, STAGES, archive_path
from cmtb_plugin.pretrained.devices import asked_device, gpu_number
from cmtb_plugin.storage.stages import Stage, content_of, run_module

logger = logging.getLogger(__name__)

_CACHE_VERSION = 2
_PLUGIN = "cmtb_plugin.parser.plugin"

_DATA_KEYS = ("train_data_path", "validation_data_path")
_MODEL_KEYS = ("teacher", "start", "base")
_FILE_KEYS = ("pretrained_file", "weights_file_path", "directory")
_DEVICE_KEYS = ("device", "cuda_device", "use_amp")
"""A model that one device has trained serves on any other."""
_FINDING_KEYS = ("treebanks", "leave_out")
"""They only say which files are read, so languages without a treebank all share one base."""


def trained_archive(config: Mapping[str, Any]) -> Path:
    """The model of `config`. A stage that was interrupted goes on from its last checkpoint."""
    return _stage_of(config).run(lambda folder: _train(config, folder))


def stage_path(config: Mapping[str, Any]) -> Path:
    """Where the model of `config` is, or will be. Nothing is trained."""
    return _stage_of(config).path


def inputs_of(reader: DatasetReader, data_path: Path) -> list[Path]:
    """A reader that declares nothing may read all of its data."""
    declared = getattr(reader, "inputs", None)
    return list(map(Path, declared(data_path))) if declared else [data_path]


def settings_key_of(reader: DatasetReader) -> object:
    return getattr(reader, "settings_key", lambda: None)()


def _stage_of(config: Mapping[str, Any]) -> Stage:
    importlib.import_module(_PLUGIN)
    if not _is_config(config):
        raise CmtbError("a stage needs a whole config, with dataset_reader and train_data_path.")
    training = config["dataset_reader"]
    readers = training, config.get("validation_dataset_reader") or training
    inputs, declared = {}, {}
    for key, keys in zip(_DATA_KEYS, readers, strict=True):
        if config.get(key) is not None:
            reader, data = DatasetReader.from_params(Params(copy.deepcopy(keys))), Path(config[key])
            declared[key] = settings_key_of(reader)
            for number, path in enumerate(inputs_of(reader, data)):
                # Within a data folder, a file's name says which language and kind it is.
                name = path.relative_to(data).as_posix() if path.is_relative_to(data) else ""
                inputs[f"{key} {number} {name}"] = path
    roles = {path: role for role, path in inputs.items()}
    settings = _placeless({**config, **declared}, roles)
    return Stage(STAGES, _CACHE_VERSION, settings, inputs, ".tar.gz")


def _placeless(value: Any, roles: Mapping[Path, str], key: str = "") -> Any:
    """A part of a config, with what each path or earlier stage holds in place of its name."""
    if key and _is_config(value):
        return _stage_of(value).key
    if isinstance(value, Mapping):
        kept = {name: value[name] for name in value.keys() - {*_DEVICE_KEYS, *_FINDING_KEYS}}
        return {name: _placeless(item, roles, name) for name, item in kept.items()}
    if isinstance(value, list | tuple):
        return [_placeless(item, roles, key) for item in value]
    if not isinstance(value, str):
        return value
    if key in _MODEL_KEYS:
        return content_of(archive_path(value))
    if key in _FILE_KEYS and Path(value).exists():
        return content_of(Path(value))
    return roles.get(Path(value), value)


def _is_config(value: Any) -> bool:
    return isinstance(value, Mapping) and {"dataset_reader", "train_data_path"} <= value.keys()


def _train(config: Mapping[str, Any], folder: Path) -> Path:
    """In a process of its own, since training takes over logging, seeds and distributed group."""
    if (device := asked_device()) and "distributed" not in config:
        trainer = {"cuda_device": gpu_number(device), **config.get("trainer", {})}
        config = {**config, "trainer": trainer}
    run = folder / "run"
    resumes = any(run.glob("model_state_*.th"))
    # AllenNLP resumes only the very same config, but the data may have moved since.
    for place in (folder, run) if resumes else (folder,):
        (place / CONFIG).write_text(json.dumps(config), "utf-8")
    logger.info("%s an earlier stage, in %s.", "Resuming" if resumes else "Training", run)
    arguments = ["train", str(folder / CONFIG), "-s", str(run), "--include-package", _PLUGIN]
    if run_module("allennlp", [*arguments, "--recover" if resumes else "--force"]):
        raise CmtbError(
            "training an earlier stage failed, as the lines above say.\n"
            f"The same command goes on from {folder}; delete that to start anew."
        )
    logger.info("The earlier stage is finished, and is kept for later runs.")
    return run / ARCHIVE
