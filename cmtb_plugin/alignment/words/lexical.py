"""The translation table that all trained aligners share.

A link's weight is t(f | e) / p(f), which equals t(e | f) / p(e), so one table serves both
directions. Dividing by p(f) changes no posterior. Three things help with rare words:

- the table of words is backed off to tables of ever shorter stems;
- words that are spelt alike get a pseudo-count;
- an entry's count leaves out what a typical occurrence gave to it, as collapsed samplers do,
  so that a word seen once cannot vouch for its own link.

With `smoothing` 0 none of them applies, and estimation is plain EM.
"""

import copy
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cmtb_plugin.alignment.base import Aligner
from cmtb_plugin.alignment.grid import Block, Entries, Grid, LinkValues, number, starts_of
from cmtb_plugin.alignment.words import lexical_kernels as kernels
from cmtb_plugin.alignment.words.lexical_kernels import Level
from cmtb_plugin.alignment.words.spelling import spelling_similarity
from cmtb_plugin.errors import check_range
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

_NEGLIGIBLE_COUNT = 1e-4
_TINY = 1e-30


@dataclass(kw_only=True)
class LexicalAligner(Aligner):
    smoothing: float = 10.0
    stems: Sequence[int] = (4,)
    spelling: float = 2.0
    leave_out: float = 0.8
    table: Bundle = field(init=False, repr=False, default_factory=dict)

    def __post_init__(self) -> None:
        check_range("smoothing", self.smoothing, 0)
        check_range("spelling", self.spelling, 0)
        check_range("leave_out", self.leave_out, 0, 1)
        for length in self.stems:
            check_range("a stem's length", length, 1)


class Counts:
    """Expected counts over one grid."""

    def __init__(self, entries: Entries, negligible: float) -> None:
        # Column 1 sums squares, from which a typical occurrence's share of a count follows.
        self.values = LinkValues(
            np.zeros((len(entries.source), 2)),
            np.zeros(len(entries.source_types)),
            np.zeros(len(entries.target_types)),
        )
        self._negligible = negligible

    def copy(self) -> "Counts":
        return copy.deepcopy(self)

    def add(self, block: Block, expected: LinkValues) -> None:
        kernels.add_counts(block, expected, self.values, self._negligible)


class _Parents(NamedTuple):
    """The place of each entry and type on the next coarser level."""

    entries: np.ndarray
    source: np.ndarray
    target: np.ndarray


class LexicalModel:
    """The table's weights for the entries of one grid. They start uniform."""

    def __init__(self, grid: Grid, settings: LexicalAligner) -> None:
        self._smoothing = float(settings.smoothing)
        self._leave_out = float(settings.leave_out) if self._smoothing else 0.0
        self._entries = [grid.entries]
        self._parents: list[_Parents] = []
        self._pseudo_counts = np.zeros(0, np.float32)
        if self._smoothing:
            self._pseudo_counts = settings.spelling * spelling_similarity(grid.entries)
            for length in sorted(settings.stems, reverse=True):
                stems, parents = _stem_entries(self._entries[-1], length)
                self._entries.append(stems)
                self._parents.append(parents)
        self._weights = LinkValues(
            np.ones(len(grid.entries.source), np.float32),
            np.ones(len(grid.entries.source_types), np.float32),
            np.ones(len(grid.entries.target_types), np.float32),
        )
        self.deletion_rate = 0.0

    def weights(self, block: Block) -> LinkValues:
        """Of links, and of null in each direction: t(e | null) / p(e) and t(f | null) / p(f).

        The former times `deletion_rate` is t(null | e).
        """
        return LinkValues(
            kernels.gather(self._weights.linked, block.entries),
            self._weights.source_unlinked[block.source],
            self._weights.target_unlinked[block.target],
        )

    def new_counts(self) -> Counts:
        return Counts(self._entries[0], _NEGLIGIBLE_COUNT if self._smoothing else 0.0)

    def estimate(self, counts: Counts) -> None:
        """The M-step."""
        words = self._entries[0]
        linked, *self._unlinked = counts.values
        source_totals, target_totals = (side.copy() for side in self._unlinked)
        kernels.add_margins(linked, words.source, words.target, source_totals, target_totals)
        self._levels = [
            Level(kernels.left_out(linked, self._leave_out), source_totals, target_totals)
        ]
        for stems, parents in zip(self._entries[1:], self._parents, strict=True):
            linked = kernels.sum_rows(linked, parents.entries, len(stems.source))
            source_totals = np.bincount(parents.source, source_totals)
            target_totals = np.bincount(parents.target, target_totals)
            self._levels.append(
                Level(kernels.left_out(linked, self._leave_out), source_totals, target_totals)
            )
        totals = self._levels[0][1:]
        self._total = float(totals[1].sum())
        self._unlinked_rates = [
            float(unlinked.sum() / max(total.sum(), _TINY))
            for unlinked, total in zip(self._unlinked, totals, strict=True)
        ]
        self._weigh()

    def table(self) -> Bundle:
        """The counts in a form that serves other text too."""
        table: Bundle = {
            "total": self._total,
            "unlinked_rates": self._unlinked_rates,
            "source_unlinked": self._unlinked[0],
            "target_unlinked": self._unlinked[1],
        }
        for depth, (entries, level) in enumerate(zip(self._entries, self._levels, strict=True)):
            kept = np.flatnonzero(level.linked > (_NEGLIGIBLE_COUNT if self._smoothing else 0))
            parts = {
                "source_types": entries.source_types,
                "target_types": entries.target_types,
                "row_starts": np.searchsorted(
                    entries.source[kept], np.arange(len(entries.source_types) + 1)
                ),
                "columns": entries.target[kept],
                **level._replace(linked=level.linked[kept])._asdict(),
            }
            table |= nest(f"level{depth}", parts)
        return table

    def load(self, table: Bundle) -> "LexicalModel":
        self._levels = []
        for depth, entries in enumerate(self._entries):
            stored = unnest(f"level{depth}", table)
            rows = _places(entries.source_types, stored["source_types"])
            columns = _places(entries.target_types, stored["target_types"])
            linked = kernels.look_up(
                entries.source, entries.target, rows, columns, stored["row_starts"],
                stored["columns"], stored["linked"], len(stored["target_types"]),
            )  # fmt: skip
            source_totals = _known(stored["source_totals"], rows)
            self._levels.append(
                Level(linked, source_totals, _known(stored["target_totals"], columns))
            )
            if depth == 0:
                self._unlinked = [
                    _known(table["source_unlinked"], rows),
                    _known(table["target_unlinked"], columns),
                ]
        self._total, self._unlinked_rates = table["total"], table["unlinked_rates"]
        self._weigh()
        return self

    def _weigh(self) -> None:
        # Even plain EM needs a weight for words that it has never seen.
        smoothing = max(self._smoothing, _TINY)
        linked = np.ones(1, np.float32)
        for depth in reversed(range(len(self._levels))):
            entries = self._entries[depth]
            parents = self._parents[depth].entries if depth < len(self._parents) else np.zeros(0)
            linked = kernels.smoothed_weights(
                self._levels[depth], entries.source, entries.target,
                self._pseudo_counts[: None if depth == 0 else 0],
                linked, parents.astype(np.uint32, copy=False),
                self._total, smoothing, self._leave_out,
            )  # fmt: skip
        source_null, target_null = (
            ((unlinked / max(rate, _TINY) + smoothing) / (totals + smoothing)).astype(np.float32)
            for unlinked, totals, rate in zip(
                self._unlinked, self._levels[0][1:], self._unlinked_rates, strict=True
            )
        )
        self._weights = LinkValues(linked, source_null, target_null)
        self.deletion_rate = self._unlinked_rates[0]


class LinkCounts(NamedTuple):
    source_words: list[str]
    target_words: list[str]
    counts: sparse.csr_matrix
    """(source words, target words)"""
    target_frequencies: np.ndarray


def link_counts(table: Bundle) -> LinkCounts:
    """How often a trained model expects each two words to be linked."""
    words = unnest("level0", table)
    source, target = words["source_types"], words["target_types"]
    parts = words["linked"], words["columns"], words["row_starts"]
    counts = sparse.csr_matrix(parts, shape=(len(source), len(target)))
    return LinkCounts(source, target, counts, words["target_totals"])


def _stem_entries(finer: Entries, length: int) -> tuple[Entries, _Parents]:
    # Decomposing cuts a Korean syllable into its letters.
    (source_stems, source_parents), (target_stems, target_parents) = (
        number([unicodedata.normalize("NFD", word)[:length] for word in types])
        for types in (finer.source_types, finer.target_types)
    )
    row_starts = starts_of(np.bincount(finer.source, minlength=len(finer.source_types)))
    parents, source, target = kernels.merge_rows(
        row_starts, finer.target, source_parents, target_parents,
        np.argsort(source_parents, kind="stable"),
    )  # fmt: skip
    return (
        Entries(source_stems, target_stems, source, target),
        _Parents(parents, source_parents, target_parents),
    )


def _places(types: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Each type's place among the known ones, or -1."""
    places = {word: place for place, word in enumerate(known)}
    return np.array([places.get(word, -1) for word in types], np.int64)


def _known(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.append(values, 0.0)[places]
