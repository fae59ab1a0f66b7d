"""The segmenter that needs no trees: Unicode's rules, with a language's conventions."""

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.contractions import split_contractions
from cmtb_plugin.segmentation.conventions import Conventions
from cmtb_plugin.segmentation.cutting import Cutter
from cmtb_plugin.segmentation.marks import with_marks_joined
from cmtb_plugin.segmentation.sentence_ends import sentence_starts
from cmtb_plugin.segmentation.tokens import Pieces


class Default:
    def __init__(self, language: str, rules: Conventions) -> None:
        self._language = language
        self._rules = rules
        self._cutter = Cutter(rules)

    def pieces(self, text: str, by_word_list: bool) -> Pieces:
        """The tokens of a text."""
        pieces = self._cutter.cut(text, by_word_list)
        return with_marks_joined(pieces, self._rules)

    def starts(self, pieces: Pieces) -> list[int]:
        """The tokens that start a sentence."""
        return sentence_starts(pieces, self._rules)

    def words(self, tokens: list[str]) -> list[Words]:
        """The words of each token of a sentence."""
        return split_contractions(tokens, self._language)
