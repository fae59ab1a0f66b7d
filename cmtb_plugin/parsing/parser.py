"""Parsing from Python."""

from collections.abc import Iterable, Iterator, Sequence

from cmtb_plugin.catalogue.languages import check_language, same_language
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.parsing.batching import parse_all, parse_stream
from cmtb_plugin.parsing.columns import warn_of_unknown_tags
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.segmenter import Segmenter


class Parser:
    """With `probabilities`, each word gets ArcProb and LabelProb in MISC, and doubtful arcs are
    marked. With `keep`, the heads and labels that a sentence has stay as they are. With `record`,
    MISC records what the model wrote, so that a later parse can tell it from the user's changes."""

    def __init__(
        self,
        model: Engine,
        language: str | None = None,
        probabilities: bool = False,
        keep: bool = False,
        record: bool = False,
    ) -> None:
        self.model, self.probabilities, self.keep = model, probabilities, keep
        self.record = record
        self.language = check_language(language or model.language)
        stored = model.card.segmenter if same_language(self.language, model.language) else None
        self.segmenter = Segmenter.from_json(stored) if stored else Segmenter(self.language)

    def parse(self, text: str, layout: str = "paragraphs") -> list[Tree]:
        """The trees of the sentences in raw text."""
        lines = lines_of(text, "the text")
        return self.parse_sentences(read_raw_text(lines, "the text", self.segmenter, layout))

    def parse_words(self, words: Sequence[str], tags: Sequence[str] | None = None) -> Tree:
        """The tree of one sentence that is tokenised already."""
        return self.parse_sentences([Sentence.from_words(words, tags)])[0]

    def parse_sentences(self, sentences: Iterable[Sentence]) -> list[Tree]:
        """Many sentences in batches, which is much faster than one at a time."""
        checked = list(warn_of_unknown_tags(sentences, self.model.inventory))
        return parse_all(
            self.model, checked, self.language, self.probabilities, self.keep, self.record
        )

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Trees in constant memory. An over-long sentence is reported and comes without heads."""
        checked = warn_of_unknown_tags(sentences, self.model.inventory)
        return parse_stream(
            self.model, checked, self.language, self.probabilities, self.keep, self.record
        )
