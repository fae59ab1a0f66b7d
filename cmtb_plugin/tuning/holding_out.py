"""Judging a tuned model by sentences that it has not learnt from, when there are few of them."""

import random
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.tuning.corrections import sentence_key

_FOLDS = 5
_ENOUGH_ARCS = 500
"""No further fold is held out once there are this many."""
_MOST_ARCS = 5_000
_FEWEST_TO_TELL = 10
"""Of fewer sentences, a bootstrap's interval is far too narrow."""
_SAMPLES = 2_000

METRICS = ("UAS", "LAS", "UPOS")


class Fold(NamedTuple):
    training: list[Sentence]
    held_out: list[Sentence]


def arcs_in(trees: Sequence[Sentence]) -> int:
    return sum(head is not None for tree in trees for head in tree.heads)


def folds(trees: Sequence[Sentence], seen: Set[str], seed: int) -> Iterator[Fold]:
    """Sentences whose keys are `seen` are never held out, and copies of one stay together."""
    keys = list(map(sentence_key, trees))
    with_arcs = {key for key, tree in zip(keys, trees, strict=True) if arcs_in([tree])}
    if len(with_arcs) < 2:
        return
    new = sorted(with_arcs - seen)
    random.Random(seed).shuffle(new)
    count, arcs = max(_FOLDS, arcs_in(trees) // _MOST_ARCS), 0
    for number in range(min(count, len(new))):
        chosen, fold = set(new[number::count]), Fold([], [])
        for key, tree in zip(keys, trees, strict=True):
            (fold.held_out if key in chosen else fold.training).append(tree)
        yield fold
        if (arcs := arcs + arcs_in(fold.held_out)) >= _ENOUGH_ARCS:
            return


def counts_of(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> np.ndarray:
    """(sentences, metrics, 2): how many words are right, of those that the gold trees decide."""
    counts = np.zeros((len(gold), len(METRICS), 2), np.int64)
    for row, true, found in zip(counts, gold, parsed, strict=True):
        for word, head in enumerate(true.heads):
            attached, label = head == found.heads[word], universal_label(true.labels[word])
            if head is not None:
                row[0] += attached, 1
            if head is not None and label != BLANK:
                row[1] += attached and label == universal_label(found.labels[word]), 1
            if true.tags[word] != BLANK:
                row[2] += true.tags[word] == found.tags[word], 1
    return counts


class Change(NamedTuple):
    """Of one score, in per cent."""

    before: float
    after: float
    interval: tuple[float, float] | None
    """The 95% interval of the gain, by a paired bootstrap. None for very few sentences."""

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


def changes(before: np.ndarray, after: np.ndarray) -> dict[str, Change]:
    """From the `counts_of` two models. A score that no word decides is left out."""
    found, generator = {}, np.random.default_rng(0)
    for place, metric in enumerate(METRICS):
        decided = before[:, place, 1] > 0
        (old, words), (new, _) = before[decided, place].T, after[decided, place].T
        interval = None
        if len(words) >= _FEWEST_TO_TELL:
            picks = generator.integers(len(words), size=(_SAMPLES, len(words)))
            gains = 100 * (new - old)[picks].sum(axis=1) / words[picks].sum(axis=1)
            low, high = np.percentile(gains, [2.5, 97.5]).tolist()
            interval = low, high
        if len(words):
            scores = (float(100 * right.sum() / words.sum()) for right in (old, new))
            found[metric] = Change(next(scores), next(scores), interval)
    return found
