"""Pivots: the languages that the target has parallel text with, each aligned with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cmtb_plugin.alignment.base import Alignment, is_alignable
from cmtb_plugin.alignment.registry import cached_alignments
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair, pairs_fingerprint
from cmtb_plugin.storage.cache import cached

_CACHE_VERSION = 1


@dataclass(frozen=True)
class Linked:
    pair: SentencePair
    alignment: Alignment

    @property
    def closeness(self) -> float:
        """From 0 to 1: the share of words on both sides that the two directions link alike."""
        agreed = np.minimum(self.alignment.forward, self.alignment.reverse).sum()
        return 2 * float(agreed) / (len(self.pair.source) + len(self.pair.target))


@dataclass(frozen=True)
class Pivot:
    language: str
    linked: dict[Words, Linked]
    """By the target sentence."""

    @classmethod
    def aligned(
        cls, language: str, pairs: Sequence[SentencePair], entries: Sequence[SentencePair] = ()
    ) -> "Pivot":
        """A word list's `entries` only teach the aligner. A repeated sentence counts once."""
        distinct: dict[Words, SentencePair] = {}
        for pair in filter(is_alignable, pairs):
            distinct.setdefault(pair.target, pair)
        kept = list(distinct.values())
        alignments = cached_alignments(Hmm(), kept, entries).items
        return cls(language, dict(zip(distinct, map(Linked, kept, alignments), strict=True)))


def trial_closeness(pairs: Sequence[SentencePair]) -> float:
    """How well a few pairs align. That is best between languages of like words and order."""
    few = list(filter(is_alignable, pairs))

    def measure() -> dict[str, float]:
        aligner = Hmm(model1_iterations=2, hmm_iterations=2)
        aligner.train(few)
        linked = map(Linked, few, aligner.align(few).items)
        return {"closeness": float(np.mean([own.closeness for own in linked]))}

    if not few:
        return 0.0
    return float(cached("trials", _CACHE_VERSION, [pairs_fingerprint(few)], measure)["closeness"])
