"""Means over seeds and languages, and paired bootstrap intervals (Koehn 2004)."""

from collections.abc import Sequence

import numpy as np

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.paper.results import METRICS, Summary

Seeds = Sequence[Summary]
"""One system on one language's sentences."""

_SAMPLES = 5_000


def scores(seeds: Seeds, metric: str) -> np.ndarray:
    """Of each seed, in per cent."""
    words, correct = _counts(seeds, metric)
    return 100 * correct.sum(axis=1) / words.sum()


def paired_bootstrap(
    system: Sequence[Seeds], baseline: Sequence[Seeds], metric: str
) -> tuple[float, float, float]:
    """The difference in the mean over languages, and the ends of its 95% interval.

    Groups of sentences are drawn, the same for both sides. Seeds are averaged, not drawn.
    """
    generator = np.random.default_rng(0)
    observed, drawn = [], []
    for ours, theirs in zip(system, baseline, strict=True):
        (words, correct), (other_words, other) = _counts(ours, metric), _counts(theirs, metric)
        if not np.array_equal(words, other_words):
            raise CmtbError("the runs that are compared were scored on different sentences.")
        gains = correct.mean(axis=0) - other.mean(axis=0)
        picks = generator.integers(len(words), size=(_SAMPLES, len(words)))
        observed.append(100 * gains.sum() / words.sum())
        drawn.append(100 * gains[picks].sum(axis=1) / words[picks].sum(axis=1).clip(1))
    low, high = np.percentile(np.mean(drawn, axis=0), [2.5, 97.5])
    return float(np.mean(observed)), float(low), float(high)


def f_score(seeds: Seeds, breakdown: str, key: str) -> float:
    gold, predicted, correct = np.sum([summary[breakdown][key] for summary in seeds], axis=0)
    return float(200 * correct / max(gold + predicted, 1))


def _counts(seeds: Seeds, metric: str) -> tuple[np.ndarray, np.ndarray]:
    groups = np.array([summary["groups"] for summary in seeds])
    return groups[0, 0], groups[:, 1 + METRICS.index(metric)]
