"""Readers of single files, and one that joins readers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, check_language
from cmtb_plugin.corpus.conll import read_partial_trees, read_trees
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError, check_choice
from cmtb_plugin.lexicon.build import LexiconSettings, cached_lexicon
from cmtb_plugin.parser.fields import to_instance
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.readers.base import TrainingReader, as_training_reader
from cmtb_plugin.parser.stage import inputs_of, settings_key_of
from cmtb_plugin.segmentation.raw_text import LAYOUTS
from cmtb_plugin.segmentation.reading import read_sentences
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.settings import configure
from cmtb_plugin.voting.training_set import Attachments, Example, TrainingSet


@DatasetReader.register("conllu_or_text")
class InputReader(CheckedKeys, DatasetReader):
    """Sentences to parse or to score, as they are.

    In distributed training every process reads them all, because AllenNLP ends validation when
    the first process runs out, which would leave some unscored.
    """

    def __init__(
        self, language: str = ANY_LANGUAGE, layout: str = "paragraphs", **kwargs: Any
    ) -> None:
        super().__init__(**{"manual_distributed_sharding": True, **kwargs})
        check_choice("text layout", layout, LAYOUTS)
        self.language, self.layout = check_language(language), layout
        # A predictor puts its model's here.
        self.segmenter: Segmenter | None = None

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            sentences = read_sentences(file_path, self.segmenter or self.language, self.layout)
            yield from map(to_instance, sentences)

    def text_to_instance(self, words: list[str], tags: list[str] | None = None) -> Instance:
        return to_instance(Sentence.from_words(words, tags))


@DatasetReader.register("treebank")
class TreebankReader(TrainingReader):
    """Trees to train on. With `partial`, words whose HEAD is _ add nothing to the loss."""

    def __init__(
        self,
        language: str,
        partial: bool = False,
        lexicon: Any = {},  # noqa: B006
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._languages = Languages(check_language(language), language)
        self._partial = partial
        self._lexicon = None if lexicon is None else configure(LexiconSettings, "lexicon", lexicon)

    def inputs(self, data_path: Path) -> list[Path]:
        return [data_path, *lexicon_files(self._lexicon)]

    def build(self, data_path: Path) -> TrainingSet:
        sentences = read_partial_trees(data_path) if self._partial else read_trees(data_path)
        lexicon = None
        if self._lexicon:
            lexicon = cached_lexicon(sentences, self._languages, self._lexicon)
        examples = list(map(Example.from_sentence, sentences))
        return TrainingSet(examples, Attachments(lexicon=lexicon))


@DatasetReader.register("joined")
class JoinedReader(TrainingReader):
    """The trees of several readers, such as one for each language, from the same data."""

    def __init__(self, readers: list[DatasetReader], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._readers = list(map(as_training_reader, readers))

    def inputs(self, data_path: Path) -> list[Path]:
        return [path for reader in self._readers for path in inputs_of(reader, data_path)]

    def settings_key(self) -> list[object]:
        return list(map(settings_key_of, self._readers))

    def build(self, data_path: Path) -> TrainingSet:
        parts = [reader.training_set(data_path) for reader in self._readers]
        own = [part.attachments for part in parts]
        if len(lexicons := {part.lexicon for part in own} - {None}) > 1:
            raise CmtbError(
                "two of the joined readers build a lexicon, but a model has one.\n"
                "For several languages, use size='encoder'."
            )
        attachments = replace(
            next((part for part in own if part.view), own[0]),
            lexicon=next(iter(lexicons), None),
            card={name: value for part in own for name, value in part.card.items()},
        )
        return TrainingSet([example for part in parts for example in part.examples], attachments)


def lexicon_files(settings: LexiconSettings | None) -> list[Path]:
    named = (settings.vector_files, settings.cluster_files) if settings else ()
    return [Path(files[language]) for files in named for language in sorted(files)]
