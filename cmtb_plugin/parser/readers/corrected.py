"""A recipe whose model is then tuned on the trees that the user has corrected."""

from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.readers.base import TrainingReader, as_training_reader
from cmtb_plugin.parser.stage import inputs_of, settings_key_of
from cmtb_plugin.tuning.lessons import read_corrections
from cmtb_plugin.voting.training_set import TrainingSet


@DatasetReader.register("corrected")
class CorrectedReader(TrainingReader):
    def __init__(self, reader: DatasetReader, trees: Any, language: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        paths = trees if isinstance(trees, list) else [trees]
        if not paths or not all(isinstance(path, str) for path in paths):
            raise CmtbError(f"trees is {trees!r}, not a CoNLL-U file or a list of them.")
        self._reader, self._paths = as_training_reader(reader), list(map(Path, paths))
        self._language = check_language(language)

    def inputs(self, data_path: Path) -> list[Path]:
        return [*inputs_of(self._reader, data_path), *self._paths]

    def settings_key(self) -> object:
        return settings_key_of(self._reader)

    def build(self, data_path: Path) -> TrainingSet:
        # First, so that a slip in them shows before the other reader's long work.
        read_corrections(self._paths)
        return self._reader.training_set(data_path)
