"""Readers of single files, and one that joins readers.

AllenNLP builds readers again when it loads an archive, so no constructor opens a file.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, check_language
from cmtb_plugin.corpus.conll import read_partial_trees, read_trees
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError, check_choice
from cmtb_plugin.lexicon.build import LexiconSettings, cached_lexicon
from cmtb_plugin.parser.fields import SentenceField, to_instance, to_instances
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.stage import inputs_of, settings_key_of
from cmtb_plugin.segmentation.raw_text import LAYOUTS
from cmtb_plugin.segmentation.reading import read_sentences
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.settings import configure
from cmtb_plugin.voting.training_set import Extras, TrainingSet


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


@DatasetReader.register("joined")
class JoinedReader(CheckedKeys, DatasetReader):
    """The trees of several readers, such as one for each language, from the same data."""

    def __init__(self, readers: list[DatasetReader], **kwargs: Any) -> None:
        super().__init__(**{"manual_distributed_sharding": True, **kwargs})
        self._readers = readers

    def inputs(self, data_path: Path) -> list[Path]:
        return [path for reader in self._readers for path in inputs_of(reader, data_path)]

    def settings_key(self) -> list[object]:
        return list(map(settings_key_of, self._readers))

    def _read(self, file_path: str) -> Iterator[Instance]:
        instances = [instance for reader in self._readers for instance in reader.read(file_path)]
        fields = [cast(SentenceField, instance["sentences"]) for instance in instances]
        # The model takes the extras of whichever sentence comes first.
        with plain_errors():
            extras = _joined([own for own in dict.fromkeys(f.extras for f in fields) if own])
        for field in fields:
            field.extras = extras
        return iter(instances)


def _joined(parts: list[Extras]) -> Extras:
    lexicons = {part.lexicon for part in parts} - {None}
    if len(lexicons) > 1:
        raise CmtbError(
            "two of the joined readers build a lexicon, but a model has one.\n"
            "For several languages, use size='encoder'."
        )
    glossary = {word: gloss for part in parts for word, gloss in (part.glossary or {}).items()}
    card = {name: value for part in parts for name, value in part.card.items()}
    return Extras(lexicon=next(iter(lexicons), None), glossary=glossary or None, card=card)


def lexicon_files(settings: LexiconSettings | None) -> list[Path]:
    named = (settings.vector_files, settings.cluster_files) if settings else ()
    return [Path(files[language]) for files in named for language in sorted(files)]
