"""All that trees teach: token ends, words with spaces, multiword tokens and sentence ends."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.default import Default
from cmtb_plugin.segmentation.exceptions import Exceptions
from cmtb_plugin.segmentation.learning.cuts import LearnedCuts
from cmtb_plugin.segmentation.learning.ends import LearnedEnds
from cmtb_plugin.segmentation.learning.gold import pieces_of, text_of, tokens_of
from cmtb_plugin.segmentation.learning.multiword import LearnedWords
from cmtb_plugin.segmentation.tokens import Token, fold
from cmtb_plugin.segmentation.unspaced import needs_word_list

logger = logging.getLogger(__name__)

MAX_WORDS = 100_000
"""A larger treebank is thinned out evenly, so that learning stays under a minute."""


class TreeLessons(NamedTuple):
    cuts: LearnedCuts
    phrases: Exceptions
    words: LearnedWords
    ends: LearnedEnds

    @classmethod
    def learn(cls, trees: Sequence[Sentence], default: Default) -> "TreeLessons":
        sentences = [tokens_of(tree) for tree in _thinned(trees) if len(tree)]
        texts = list(map(text_of, sentences))
        rights = list(map(pieces_of, sentences))
        listed = list(map(needs_word_list, texts))
        defaults = list(map(default.pieces, texts, listed))
        paragraph = pieces_of([token for tokens in sentences for token in tokens])
        starts = list(itertools.accumulate(map(len, sentences), initial=0))
        return cls(
            LearnedCuts.learn(list(zip(rights, defaults, listed, strict=True))),
            _phrases(sentences),
            LearnedWords.learn(
                [(s, default.words(r.texts)) for s, r in zip(sentences, rights, strict=True)]
            ),
            LearnedEnds.learn(
                paragraph, starts, default.starts(paragraph), 2 * sum(listed) > len(listed)
            ),
        )

    def to_json(self) -> dict[str, Any]:
        return {name: part.stored for name, part in self._asdict().items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "TreeLessons":
        return cls(
            LearnedCuts(**stored["cuts"]),
            Exceptions(stored["phrases"]),
            LearnedWords(**stored["words"]),
            LearnedEnds(**stored["ends"]),
        )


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


def _phrases(sentences: list[list[Token]]) -> Exceptions:
    """The words with a space in them that the trees keep whole more often than not."""
    whole = Counter(fold(t.text) for tokens in sentences for t in tokens if " " in t.text.strip())
    apart = Counter(
        fold(text_of(tokens[start : start + size])).rstrip()
        for size in {phrase.count(" ") + 1 for phrase in whole}
        for tokens in sentences
        for start in range(len(tokens) - size + 1)
    )
    return Exceptions({phrase: [] for phrase, count in whole.items() if count > apart[phrase]})
