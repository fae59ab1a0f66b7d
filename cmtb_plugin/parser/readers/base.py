"""What all training readers share, and how the model gets what they have built."""

import logging
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance
from allennlp.training import TrainerCallback

from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.fields import SentenceField
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parsing.batch import check_length
from cmtb_plugin.voting.training_set import TrainingSet, shown

logger = logging.getLogger(__name__)


class TrainingReader(CheckedKeys, DatasetReader):
    """A subclass checks a config's keys, finds the files, and calls a plain function."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._built: dict[Path, TrainingSet] = {}

    @abstractmethod
    def build(self, data_path: Path) -> TrainingSet: ...

    def training_set(self, data_path: Path) -> TrainingSet:
        """Built once, however often it is asked for."""
        if data_path not in self._built:
            with plain_errors():
                built = self.build(data_path)
                for example in built.examples:
                    check_length(example.sentence)
            self._built[data_path] = replace(built, examples=built.examples[: self.max_instances])
        return self._built[data_path]

    def _read(self, file_path: str) -> Iterator[Instance]:
        for sentence, weights, _ in shown(self.training_set(Path(file_path)).examples):
            yield Instance({"sentences": SentenceField(sentence, weights)})


def as_training_reader(reader: DatasetReader) -> TrainingReader:
    if not isinstance(reader, TrainingReader):
        raise CmtbError(f"{type(reader).__name__} is none of cmtb's training readers.")
    return reader


def check_sample(data_path: Path, language: str) -> None:
    folder = DataFolder(data_path, language)
    if folder.is_sample:
        folder.check_sample_language()
        logger.warning(
            "Training on the embedded sample, which only shows the way. "
            "Set CMTB_DATA to a data folder for a real parser."
        )


class Handover(TrainerCallback):
    """Gives the model its training set's attachments. A checkpoint has them already."""

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        is_resumed = trainer._start_after_epochs_completed or trainer._total_batches_completed
        if not is_resumed and (training_set := _training_set_of(trainer)):
            with plain_errors():
                trainer.model.adopt(training_set)

    def on_epoch(self, trainer: Any, metrics: Any, epoch: int, *others: Any, **keys: Any) -> None:
        """The last checkpoint, which becomes the model, is saved after this."""
        if epoch + 1 == trainer._num_epochs and (training_set := _training_set_of(trainer)):
            trainer.model.average_with_start(training_set.attachments.kept)


def _training_set_of(trainer: Any) -> TrainingSet | None:
    loader = trainer.data_loader
    reader = getattr(loader, "reader", None)
    is_ours = isinstance(reader, TrainingReader)
    return reader.training_set(Path(loader.data_path)) if reader and is_ours else None
