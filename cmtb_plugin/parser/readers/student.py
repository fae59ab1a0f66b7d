"""The reader of the recipe `student`."""

from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.data.language import resource_files
from cmtb_plugin.errors import check_range
from cmtb_plugin.lexicon.build import LexiconSettings
from cmtb_plugin.parser.readers.base import TrainingReader, check_sample
from cmtb_plugin.parser.readers.files import lexicon_files
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.settings import configure
from cmtb_plugin.voting.student import student_text, student_training_set
from cmtb_plugin.voting.training_set import TrainingSet


@DatasetReader.register("taught")
class TaughtReader(TrainingReader):
    """The teacher parses up to `sentences` of all the text that there is in the language."""

    def __init__(
        self,
        language: str,
        teacher: Any,
        sentences: int | None = None,
        lexicon: Any = {},  # noqa: B006
        device: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if sentences is not None:
            check_range("sentences", sentences, 1)
        self._language, self._teacher = check_language(language), Teacher(teacher)
        self._lexicon = None if lexicon is None else configure(LexiconSettings, "lexicon", lexicon)
        self._sentences, self._device = sentences, device

    def inputs(self, data_path: Path) -> list[Path]:
        return [*resource_files(data_path, self._language), *lexicon_files(self._lexicon)]

    def build(self, data_path: Path) -> TrainingSet:
        language, teacher = self._language, self._teacher
        check_sample(data_path, language)
        with on_device(self._device):
            segmenter = Parser(teacher.model, language).segmenter
            text = student_text(data_path, language, segmenter)[0][: self._sentences]
            return student_training_set(
                text, language, teacher.parse, teacher.model.card, segmenter, self._lexicon
            )
