"""A recipe's trees together with those that the user has corrected."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.fields import to_instances
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.stage import inputs_of, settings_key_of
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.tuning.corrections import merged_extras, pooled
from cmtb_plugin.tuning.lessons import read_corrections, taught_card
from cmtb_plugin.voting.training_set import Example, TrainingSet


@DatasetReader.register("corrected")
class CorrectedReader(CheckedKeys, DatasetReader):
    """In distributed training `reader` shares out its trees, and each process has the user's."""

    def __init__(self, reader: DatasetReader, trees: Any, language: str, **kwargs: Any) -> None:
        super().__init__(**{"manual_distributed_sharding": True, **kwargs})
        paths = trees if isinstance(trees, list) else [trees]
        if not paths or not all(isinstance(path, str) for path in paths):
            raise CmtbError(f"trees is {trees!r}, not a CoNLL-U file or a list of them.")
        self._reader, self._paths = reader, list(map(Path, paths))
        self._language = check_language(language)

    def inputs(self, data_path: Path) -> list[Path]:
        return [*inputs_of(self._reader, data_path), *self._paths]

    def settings_key(self) -> object:
        return settings_key_of(self._reader)

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            # First, so that a slip in them shows before the other reader's long work.
            trees = read_corrections(self._paths)
            fields: list[Any] = [instance["sentences"] for instance in self._reader.read(file_path)]
            others = TrainingSet(
                [Example(field.sentence, field.weights) for field in fields],
                merged_extras(dict.fromkeys(field.extras for field in fields if field.extras)),
            )
            card = taught_card(Card(**others.extras.card), trees, self._language)
            taught = {name: getattr(card, name) for name in ("segmenter", "lemmas", "corrected")}
            return to_instances(pooled(others, trees, taught))
