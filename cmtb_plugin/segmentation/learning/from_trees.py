"""All that trees teach: token ends, words with spaces, multiword tokens and sentence ends.

Each set of trees gives a layer, which corrects those below it only where the trees show them
wrong. So a few trees add to what many have taught.
"""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.default import Default
from cmtb_plugin.segmentation.exceptions import Exceptions
from cmtb_plugin.segmentation.learning.cuts import LearnedCuts
from cmtb_plugin.segmentation.learning.ends import LearnedEnds
from cmtb_plugin.segmentation.learning.gold import pieces_of, text_of, tokens_of
from cmtb_plugin.segmentation.learning.multiword import LearnedWords
from cmtb_plugin.segmentation.tokens import Pieces, Token, fold
from cmtb_plugin.segmentation.unspaced import needs_word_list

logger = logging.getLogger(__name__)

MAX_WORDS = 100_000
"""A larger treebank is thinned out evenly, so that learning stays under a minute."""


class Layer(NamedTuple):
    cuts: LearnedCuts
    phrases: Exceptions
    """Those of the layers below too, as far as they still hold."""
    words: LearnedWords
    ends: LearnedEnds

    def to_json(self) -> dict[str, Any]:
        return {name: part.stored for name, part in self._asdict().items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Layer":
        return cls(
            LearnedCuts(**stored["cuts"]),
            Exceptions(stored["phrases"]),
            LearnedWords(**stored["words"]),
            LearnedEnds(**stored["ends"]),
        )


class Stack(NamedTuple):
    """The default, and the layers above it."""

    default: Default
    layers: tuple[Layer, ...] = ()

    def pieces(self, text: str, by_word_list: bool) -> Pieces:
        pieces = self._cut(text, by_word_list)
        return self.layers[-1].phrases.imposed_on(pieces, text) if self.layers else pieces

    def starts(self, pieces: Pieces, by_word_list: bool) -> list[int]:
        starts = self.default.starts(pieces)
        for layer in self.layers:
            starts = layer.ends.starts(pieces, starts, by_word_list)
        return starts

    def words(self, tokens: list[str]) -> list[Words]:
        words = self.default.words(tokens)
        for layer in self.layers:
            words = layer.words.words(tokens, words)
        return words

    def taught(self, trees: Sequence[Sentence], with_ends: bool = True) -> "Stack":
        """With a layer for these trees, unless they have nothing to add."""
        sentences = [tokens_of(tree) for tree in _thinned(trees) if len(tree)]
        if not sentences:
            return self
        texts = list(map(text_of, sentences))
        rights = list(map(pieces_of, sentences))
        listed = list(map(needs_word_list, texts))
        phrases = self.layers[-1].phrases.stored if self.layers else {}
        layer = Layer(
            LearnedCuts.learn(
                list(zip(rights, map(self._cut, texts, listed), listed, strict=True))
            ),
            _phrases(sentences, list(phrases)),
            LearnedWords.learn(
                [(s, self.words(r.texts)) for s, r in zip(sentences, rights, strict=True)]
            ),
            self._ends(sentences, 2 * sum(listed) > len(listed)) if with_ends else LearnedEnds({}),
        )
        weights = (part.stored["weights"] for part in (layer.cuts, layer.words, layer.ends))
        adds = any(weights) or layer.words.stored["corrected"] or layer.phrases.stored != phrases
        return Stack(self.default, (*self.layers, layer)) if adds else self

    def errors(self, trees: Sequence[Sentence]) -> int:
        """How many words are lacking or too many, when the texts of the trees are split."""
        count = 0
        for tokens in (tokens_of(tree) for tree in _thinned(trees) if len(tree)):
            text = text_of(tokens)
            found = self.words(self.pieces(text, needs_word_list(text)).texts)
            own = Counter(itertools.chain.from_iterable(found))
            own.subtract(word for token in tokens for word in token.words)
            count += sum(map(abs, own.values()))
        return count

    def _cut(self, text: str, by_word_list: bool) -> Pieces:
        pieces = self.default.pieces(text, by_word_list)
        for layer in self.layers:
            pieces = layer.cuts.cut(pieces, by_word_list)
        return pieces

    def _ends(self, sentences: list[list[Token]], by_word_list: bool) -> LearnedEnds:
        paragraph = pieces_of([token for tokens in sentences for token in tokens])
        right = list(itertools.accumulate(map(len, sentences), initial=0))
        below = self.starts(paragraph, by_word_list)
        return LearnedEnds.learn(paragraph, right, below, by_word_list)


def _thinned(trees: Sequence[Sentence]) -> Sequence[Sentence]:
    step = math.ceil(sum(map(len, trees)) / MAX_WORDS)
    if step <= 1:
        return trees
    logger.warning(
        "The trees have over %s words, so the segmenter learns from one sentence in %d.",
        f"{MAX_WORDS:,}",
        step,
    )
    return trees[::step]


def _phrases(sentences: list[list[Token]], earlier: list[str]) -> Exceptions:
    """The words with a space in them that the trees keep whole more often than not."""
    whole = Counter(fold(t.text) for tokens in sentences for t in tokens if " " in t.text.strip())
    whole.update(earlier)
    apart = Counter(
        fold(text_of(tokens[start : start + size])).rstrip()
        for size in {phrase.count(" ") + 1 for phrase in whole}
        for tokens in sentences
        for start in range(len(tokens) - size + 1)
    )
    return Exceptions({phrase: [] for phrase, count in whole.items() if count > apart[phrase]})
