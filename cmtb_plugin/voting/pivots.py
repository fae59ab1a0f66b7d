"""Pivots: the languages that the target has parallel text with, each aligned with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cmtb_plugin.alignment.base import Alignment, is_alignable
from cmtb_plugin.alignment.registry import AlignerChoice, cached_alignments, make_aligner
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.word_list import Entry


@dataclass(frozen=True)
class Linked:
    pair: SentencePair
    alignment: Alignment


@dataclass(frozen=True)
class Pivot:
    language: str
    linked: dict[Words, Linked]
    """By the target sentence."""
    entries: Sequence[Entry] = ()

    @classmethod
    def aligned(
        cls, language: str, pairs: Sequence[SentencePair], entries: Sequence[Entry] = ()
    ) -> "Pivot":
        """A repeated sentence counts once. The word list helps the aligner."""
        distinct: dict[Words, SentencePair] = {}
        for pair in filter(is_alignable, pairs):
            distinct.setdefault(pair.target, pair)
        kept = list(distinct.values())
        alignments = cached_alignments(Hmm(), kept, _as_pairs(entries)).items if kept else []
        linked = dict(zip(distinct, map(Linked, kept, alignments), strict=True))
        return cls(language, linked, entries)

    def realigned(self, pairs: Sequence[SentencePair], aligner: AlignerChoice) -> "Pivot":
        """With the links of a costlier aligner for some pairs. The other pairs only teach it."""
        chosen = {pair.target for pair in pairs}
        others = [own.pair for words, own in self.linked.items() if words not in chosen]
        found = cached_alignments(make_aligner(aligner), pairs, others + _as_pairs(self.entries))
        linked = {p.target: Linked(p, links) for p, links in zip(pairs, found.items, strict=True)}
        return replace(self, linked=self.linked | linked)


def _as_pairs(entries: Sequence[Entry]) -> list[SentencePair]:
    return [SentencePair(tuple(e.pivot_word.split()), tuple(e.word.split())) for e in entries]
