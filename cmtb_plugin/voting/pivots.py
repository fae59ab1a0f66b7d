"""Pivots: the languages that the target has parallel text with, each aligned with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cmtb_plugin.alignment.base import Alignment, is_alignable
from cmtb_plugin.alignment.registry import cached_alignments
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair


@dataclass(frozen=True)
class Linked:
    pair: SentencePair
    alignment: Alignment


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
