"""Raw text to the sentences, tokens and words of Universal Dependencies."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import icu

from cmtb_plugin.catalogue.languages import check_language, ud_code
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.contractions import split_contractions
from cmtb_plugin.segmentation.conventions import CONVENTIONS, Conventions
from cmtb_plugin.segmentation.cutting import Cutter
from cmtb_plugin.segmentation.marks import uses_capitals, with_marks_joined
from cmtb_plugin.segmentation.sentence_ends import sentence_starts
from cmtb_plugin.segmentation.tokens import Pieces, Token
from cmtb_plugin.segmentation.unspaced import needs_word_list
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.cache import fingerprint

FORMAT_VERSION = 1
RULES_VERSION = 1
"""Raise this whenever the same segmenter comes to split a text in another way."""

# Corpora such as Europarl come with "l ' homme" for "l'homme".
_LOOSE_ELISION = re.compile(r"(?<=\w) ' (?=\w)")
_ELIDING_LANGUAGES = ("ca", "fr", "it")


class Segmenter:
    def __init__(self, language: str) -> None:
        self.language = check_language(language)
        self._rules = CONVENTIONS.get(ud_code(self.language), Conventions())
        self._cutter = Cutter(self._rules)

    def words(self, text: str) -> Words:
        """The words of one sentence."""
        if self.language in _ELIDING_LANGUAGES:
            text = _LOOSE_ELISION.sub("'", text)
        return tuple([w for s in self.sentences(text, split=False) for t in s for w in t.words])

    def sentences(self, text: str, split: bool = True) -> list[list[Token]]:
        """The tokens of each sentence of a paragraph; one sentence at most without `split`."""
        text = unicodedata.normalize("NFC", text)
        pieces = self._cutter.cut(text, needs_word_list(text))
        if not pieces.texts:
            return []
        capitals = uses_capitals(pieces.texts)
        pieces = with_marks_joined(pieces, self._rules, capitals)
        before, texts, gaps = pieces
        starts = sentence_starts(pieces, self._rules, capitals) if split else [0]
        sentences = []
        for start, end in zip(starts, [*starts[1:], len(texts)], strict=True):
            words = split_contractions(texts[start:end], self.language)
            sentences.append(list(map(Token, texts[start:end], words, gaps[start:end])))
        if before:
            sentences[0][0] = sentences[0][0]._replace(before=before)
        return sentences

    def starts(self, pieces: Pieces) -> list[int]:
        """The pieces that start a sentence, in a text that something else has cut."""
        return sentence_starts(pieces, self._rules, uses_capitals(pieces.texts))

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, "language": self.language}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Segmenter":
        return cls(stored["language"])

    @property
    def fingerprint(self) -> str:
        return fingerprint([RULES_VERSION, icu.ICU_VERSION, self.to_json()])


def make_segmenter(
    language: str,
    text: Iterable[str] = (),
    trees: Sequence[Sentence] = (),
    exceptions: PathLike | None = None,
    start: Segmenter | None = None,
) -> Segmenter:
    return Segmenter(language)
