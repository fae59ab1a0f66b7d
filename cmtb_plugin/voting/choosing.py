"""Which of a language's sentences get trees."""

import random
from collections.abc import Iterable, Iterator, Sequence

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.voting.pivots import Linked, Pivot

_LONGEST = 45
_SHORTEST = 4
_FULL_LENGTH = 12
"""Shorter lines link well, but many of them are headings and labels with little syntax."""
_SHARE_WITH_SEVERAL_PIVOTS = 0.6
"""Such text is mostly of one kind, so the rest goes to the other texts while they last."""


def best_linked(pivots: Sequence[Pivot], words: int) -> list[Words]:
    """The translated sentences whose links should give the best trees, up to this many words."""
    merits: dict[Words, list[float]] = {}
    for pivot in pivots:
        for target, linked in pivot.linked.items():
            if len(target) <= _LONGEST:
                merits.setdefault(target, []).append(_merit(linked))
    ranked = sorted(merits, key=lambda target: -sum(merits[target]) / len(merits[target]))
    several = [target for target in ranked if len(merits[target]) > 1]
    first = dict.fromkeys(_up_to(several, _SHARE_WITH_SEVERAL_PIVOTS * words))
    return list(_up_to([*first, *(target for target in ranked if target not in first)], words))


def sampled(texts: Iterable[Iterable[Words]], taken: Iterable[Words], words: int) -> list[Words]:
    """Sentences of ordinary length at random, from each text in turn while it lasts."""
    seen, found = set(taken), []
    for text in texts:
        new = [s for s in dict.fromkeys(text) if s not in seen and _SHORTEST <= len(s) <= _LONGEST]
        random.Random(0).shuffle(new)
        found += new
        seen.update(new)
    return list(_up_to(found, words))


def _merit(linked: Linked) -> float:
    source, target = linked.pair.source, linked.pair.target
    # Numbers, codes and words left in the pivot's language link surely, and teach nothing.
    own = {word for word in target if any(map(str.isalpha, word))} - set(source)
    worth = min(len(own) / len(target), 0.8) * min(len(target) / _FULL_LENGTH, 1)
    return linked.alignment.closeness * worth


def _up_to(text: Sequence[Words], words: float) -> Iterator[Words]:
    for sentence in text:
        if words <= 0:
            return
        yield sentence
        words -= len(sentence)
