"""Parsing from Python."""

from collections.abc import Iterable, Iterator, Sequence

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.runtime.batching import parse_all, parse_stream
from cmtb_plugin.runtime.engine import Engine
from cmtb_plugin.segmentation.raw_text import read_raw_text


class Parser:
    """With `probabilities`, each word gets its arc's probability as ArcProb in MISC."""

    def __init__(
        self, model: Engine, language: str | None = None, probabilities: bool = False
    ) -> None:
        self.model, self.probabilities = model, probabilities
        self.language = check_language(language or model.language)

    def parse(self, text: str, layout: str = "paragraphs") -> list[Tree]:
        """The trees of the sentences in raw text."""
        lines = lines_of(text, "the text")
        return self.parse_sentences(read_raw_text(lines, "the text", self.language, layout))

    def parse_words(self, words: Sequence[str], tags: Sequence[str] | None = None) -> Tree:
        """The tree of one sentence that is tokenised already."""
        return self.parse_sentences([Sentence.from_words(words, tags)])[0]

    def parse_sentences(self, sentences: Iterable[Sentence]) -> list[Tree]:
        """Many sentences in batches, which is much faster than one at a time."""
        return parse_all(self.model, list(sentences), self.language, self.probabilities)

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Trees in constant memory. An over-long sentence is reported and comes without heads."""
        return parse_stream(self.model, sentences, self.language, self.probabilities)
