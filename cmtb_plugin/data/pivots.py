"""Which languages of a shared text are worth reading: those that parse well and link well."""

import functools
import itertools
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cmtb_plugin.alignment.base import is_alignable
from cmtb_plugin.catalogue.languages import family, ud_code
from cmtb_plugin.catalogue.pivots import is_parsed_well, parse_quality
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.data.kinds.multi import SharedText
from cmtb_plugin.data.kinds.parallel import PairedText
from cmtb_plugin.data.resource import Resource
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.segmentation.tokenizer import tokenize_lines, tokenizer_for
from cmtb_plugin.storage.cache import cached

_CACHE_VERSION = 2
_PAIRS_IN_A_TRIAL = 400
"""With fewer, nearly any word finds a link, and the wordiest pivot wins."""


def with_chosen_pivots(resources: Sequence[Resource[Any]], count: int) -> list[Resource[Any]]:
    """Shared texts keep English, the pivots of the user's own texts, and the `count` best others.

    A text that has none of these keeps its own best one.
    """
    shared = [resource for resource in resources if isinstance(resource, SharedText)]
    own = [ud_code(r.folder.source_language) for r in resources if isinstance(r, PairedText)]
    chosen = list(dict.fromkeys([USUAL_PIVOT, *own]))
    chosen += _best(shared, count, without=chosen)
    for text in shared:
        if count and text.pivots.keys().isdisjoint(chosen):
            chosen += _best([text], 1)
    return [r.limited_to(chosen) if isinstance(r, SharedText) else r for r in resources]


def linked_share(texts: Sequence[SharedText], pivot: str) -> float:
    """The share of the language's words that get a link, in the first lines of a shared text.

    The pivot's words do not count. A pivot with few and rare words links nearly all of them, and
    still leaves the language's small words without a vote.
    """
    text = next(text for text in texts if pivot in text.pivots)
    sources, targets = _first_lines(text.pivots[pivot]), _first_lines(text.path)
    segmenters = tokenizer_for(pivot), tokenizer_for(text.folder.language)

    def measure() -> dict[str, float]:
        # Importing numba takes longer than all else, when the result is in the cache.
        from cmtb_plugin.alignment.words.hmm import Hmm

        sides = map(segmenters[0].words, sources), tokenize_lines(targets, segmenters[1])
        pairs = list(filter(is_alignable, map(SentencePair, *sides)))
        if not pairs:
            return {"share": 0.0}
        aligner = Hmm(model1_iterations=2, hmm_iterations=2)
        aligner.train(pairs)
        linked = sum(np.minimum(a.forward, a.reverse).sum() for a in aligner.align(pairs).items)
        return {"share": float(linked) / sum(len(pair.target) for pair in pairs)}

    key = [sources, targets, *(segmenter.fingerprint for segmenter in segmenters)]
    return float(cached("trials", _CACHE_VERSION, key, measure)["share"])


def _best(texts: Sequence[SharedText], count: int, without: Collection[str] = ()) -> list[str]:
    """One language is tried for its genus, and its relatives only if that does well."""
    offered = sorted({pivot for text in texts for pivot in text.pivots}.difference(without))
    pivots = list(filter(is_parsed_well, offered))
    if len(pivots) < count:
        pivots = offered
    if not count or len(pivots) <= count:
        return pivots[:count]

    @functools.cache
    def worth(pivot: str) -> float:
        return linked_share(texts, pivot) * parse_quality(pivot)

    genera: dict[tuple[str, ...], list[str]] = {}
    for pivot in sorted(pivots, key=parse_quality, reverse=True):
        genera.setdefault(family(pivot) or (pivot,), []).append(pivot)
    own = genera.pop(family(texts[0].folder.language), [])
    best = sorted(genera.values(), key=lambda genus: worth(genus[0]), reverse=True)[: count + 1]
    return sorted(itertools.chain(own, *best), key=worth, reverse=True)[:count]


def _first_lines(path: Path) -> list[str]:
    return [line for _, line in itertools.islice(read_lines(path), _PAIRS_IN_A_TRIAL)]
