"""An earlier stage of a recipe: a whole `allennlp train`, run once and kept in the cache.

A training reader declares the files that it reads by `inputs(data_path)`. By `settings_key()` it
may add what else its trees depend on, beside its keys in the config.
"""

import copy
import importlib
import json
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from allennlp.common import Params, Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.runs import ARCHIVE, CONFIG, LOG, STAGES, archive_path
from cmtb_plugin.pretrained.devices import asked_device, gpu_number
from cmtb_plugin.storage.cache import fingerprint
from cmtb_plugin.storage.code import code_fingerprint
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


def key_of_run(config: Mapping[str, Any]) -> str:
    """Equal for two trainings of which one can go on from the other's checkpoint."""
    try:
        return _stage_of(config).key
    except (CmtbError, ConfigurationError, OSError, TypeError):
        # The training itself will say what is wrong, and say it better.
        return fingerprint([config])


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
    settings = [_placeless({**config, **declared}, roles), code_fingerprint(*_classes_in(config))]
    return Stage(STAGES, _CACHE_VERSION, settings, inputs, ".tar.gz")


def _classes_in(value: Any, key: str = "") -> Iterator[str]:
    """Those of this plugin that a part of a config names. An earlier stage answers for its own."""
    if isinstance(value, Mapping) and not (key and _is_config(value)):
        for name, item in value.items():
            yield from _classes_in(item, name)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _classes_in(item, key)
    elif key == "type" and isinstance(value, str):
        kinds = (known[value][0] for known in Registrable._registry.values() if value in known)
        names = (f"{kind.__module__}.{kind.__name__}" for kind in kinds)
        yield from (name for name in names if name.startswith("cmtb_plugin."))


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
    if (run / ARCHIVE).exists():
        return run / ARCHIVE
    (folder / CONFIG).write_text(json.dumps(config), "utf-8")
    verb = "Resuming" if any(run.glob("model_state_*.th")) else "Training"
    logger.info("%s an earlier stage. Its log is %s.", verb, run / LOG)
    arguments = ["train", str(folder / CONFIG), "-s", str(run), "--include-package", _PLUGIN]
    if run_module("allennlp", arguments):
        raise CmtbError(
            "training an earlier stage failed, as the lines above say.\n"
            f"The same command goes on from {folder}; delete that to start anew."
        )
    logger.info("The earlier stage is finished, and is kept for later runs.")
    return run / ARCHIVE
