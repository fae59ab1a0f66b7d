"""Readers of single files. AllenNLP rebuilds readers on loading, so constructors open none."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, check_language
from cmtb_plugin.corpus.conll import read_partial_trees, read_trees
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import check_choice
from cmtb_plugin.lexicon.build import LexiconSettings, cached_lexicon
from cmtb_plugin.parser.fields import to_instance, to_instances
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.segmentation.raw_text import LAYOUTS
from cmtb_plugin.segmentation.reading import read_sentences
from cmtb_plugin.settings import configure
from cmtb_plugin.transfer.training_set import TrainingSet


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

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            yield from map(to_instance, read_sentences(file_path, self.language, self.layout))

    def text_to_instance(self, words: list[str], tags: list[str] | None = None) -> Instance:
        return to_instance(Sentence.from_words(words, tags))


@DatasetReader.register("treebank")
class TreebankReader(CheckedKeys, DatasetReader):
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

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            sentences = read_partial_trees(file_path) if self._partial else read_trees(file_path)
            lexicon = None
            if self._lexicon:
                lexicon = cached_lexicon(sentences, self._languages, self._lexicon)
            return to_instances(TrainingSet.of(sentences, lexicon=lexicon))


def lexicon_files(settings: LexiconSettings | None) -> list[Path]:
    named = (settings.vector_files, settings.cluster_files) if settings else ()
    return [Path(files[language]) for files in named for language in sorted(files)]
