"""Judging a tuned model by sentences that it has not learnt from, when there are few of them."""

import random
from collections.abc import Iterator, Sequence, Set

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.tuning.corrections import arcs_in, sentence_key

_FOLDS = 5
_ENOUGH_ARCS = 500
"""No further fold is held out once there are this many."""
_MOST_ARCS = 5_000


def folds(trees: Sequence[Sentence], seen: Set[str], seed: int) -> Iterator[list[Sentence]]:
    """Sentences whose keys are `seen` are never held out, and copies of one stay together."""
    keys = list(map(sentence_key, trees))
    with_arcs = {key for key, tree in zip(keys, trees, strict=True) if arcs_in([tree])}
    if len(with_arcs) < 2:
        return
    new = sorted(with_arcs - seen)
    random.Random(seed).shuffle(new)
    count, arcs = max(_FOLDS, arcs_in(trees) // _MOST_ARCS), 0
    for number in range(min(count, len(new))):
        chosen = set(new[number::count])
        yield (fold := [tree for key, tree in zip(keys, trees, strict=True) if key in chosen])
        if (arcs := arcs + arcs_in(fold)) >= _ENOUGH_ARCS:
            return
