"""A recipe whose model is then tuned on the trees that the user has corrected."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.readers.base import TrainingReader, as_training_reader
from cmtb_plugin.parser.runs import ARCHIVE, CONFIG, META, write_archive
from cmtb_plugin.parser.stage import inputs_of, settings_key_of
from cmtb_plugin.parser.tunable import Tunable
from cmtb_plugin.tuning.corrections import read_corrections
from cmtb_plugin.tuning.tuning import tune
from cmtb_plugin.voting.training_set import TrainingSet

logger = logging.getLogger(__name__)

_NAME = "corrected"


@DatasetReader.register(_NAME)
class CorrectedReader(TrainingReader):
    """It only checks the trees. `write_model` tunes on them, as `cmtb tune` does."""

    def __init__(self, reader: DatasetReader, trees: Any, language: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reader, self._paths = as_training_reader(reader), _paths(trees)
        check_language(language)

    def inputs(self, data_path: Path) -> list[Path]:
        return [*inputs_of(self._reader, data_path), *self._paths]

    def settings_key(self) -> object:
        return settings_key_of(self._reader)

    def build(self, data_path: Path) -> TrainingSet:
        # First, so that a slip in them shows before the other reader's long work.
        read_corrections(self._paths)
        return self._reader.training_set(data_path)


def write_model(run: Path, also: Iterable[str] = ()) -> Path:
    """The archive of a run that has finished training. The run's own weights are not changed."""
    readers = list(_corrected_readers(json.loads((run / CONFIG).read_bytes())["dataset_reader"]))
    if not readers:
        return write_archive(run, run / ARCHIVE, also)
    corrections = read_corrections(path for keys in readers for path in _paths(keys["trees"]))
    logger.info("Tuning on %s.", corrections)
    learner = Tunable.open(run, corrections, readers[0]["language"])
    logger.info("\n".join(tune(learner, corrections).table()))
    files = {found for pattern in (META, *also) for found in run.glob(pattern)}
    learner.save(run / ARCHIVE, [(path.relative_to(run).as_posix(), path) for path in files])
    return run / ARCHIVE


def _corrected_readers(keys: dict[str, Any]) -> Iterable[dict[str, Any]]:
    """Wherever they stand, among readers that are joined or wrapped."""
    if keys.get("type") == _NAME:
        yield keys
    for inner in (keys.get("reader"), *keys.get("readers", ())):
        if isinstance(inner, dict):
            yield from _corrected_readers(inner)


def _paths(trees: Any) -> list[Path]:
    paths = trees if isinstance(trees, list) else [trees]
    if not paths or not all(isinstance(path, str) for path in paths):
        raise CmtbError(f"trees is {trees!r}, not a CoNLL-U file or a list of them.")
    return list(map(Path, paths))
