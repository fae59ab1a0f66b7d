"""Whether one parser is better than another, by a paired bootstrap (Koehn 2004)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.evaluation.parse_scores import tally

_SAMPLES = 5_000
_FEWEST_TO_TELL = 10
"""Of fewer sentences, the interval is far too narrow."""


def paired_bootstrap(*test_sets: tuple[np.ndarray, np.ndarray]) -> tuple[float, float, float]:
    """The gain in points, as a mean over the test sets, and the ends of its 95% interval.

    A test set has, for each sentence, how many more words are right, and how many are scored.
    """
    generator = np.random.default_rng(0)
    observed, drawn = [], []
    for gains, words in test_sets:
        picks = generator.integers(len(words), size=(_SAMPLES, len(words)))
        observed.append(100 * gains.sum() / words.sum())
        drawn.append(100 * gains[picks].sum(axis=1) / words[picks].sum(axis=1).clip(1))
    low, high = np.percentile(np.mean(drawn, axis=0), [2.5, 97.5])
    return float(np.mean(observed)), float(low), float(high)


class Change(NamedTuple):
    """Of one score, in per cent."""

    before: float
    after: float
    interval: tuple[float, float] | None
    """The 95% interval of the gain. None for very few sentences."""

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and not self.interval[0] <= 0 <= self.interval[1]


def changes(
    gold: Sequence[Sentence], before: Sequence[Sentence], after: Sequence[Sentence]
) -> dict[str, Change]:
    """UAS, LAS and UPOS of two parses of the gold words, with punctuation.

    A score that no word decides is left out.
    """
    old, new = (tally(gold, parsed, punctuation=True) for parsed in (before, after))
    found = {}
    for metric in ("UAS", "LAS", "UPOS"):
        words, gains = old[metric].gold, new[metric].right - old[metric].right
        decided, interval = words > 0, None
        if decided.sum() >= _FEWEST_TO_TELL:
            interval = paired_bootstrap((gains[decided], words[decided]))[1:]
        if decided.any():
            found[metric] = Change(old[metric].recall, new[metric].recall, interval)
    return found
