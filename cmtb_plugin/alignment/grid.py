"""Parallel text as flat arrays, which kernels work through block by block.

A *cell* is a source word and a target word of one sentence pair; a pair's cells are stored
source word by source word. An *entry* is a pair of word types that share at least one cell.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.compiled import kernel
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.parallel import SentencePair

_CELLS_IN_A_BLOCK = 150_000


class Block(NamedTuple):
    """Consecutive pairs. Each `*_starts` has one item for each pair and one for the end."""

    first_pair: int
    source: np.ndarray
    target: np.ndarray
    entries: np.ndarray
    source_starts: np.ndarray
    target_starts: np.ndarray
    cell_starts: np.ndarray

    @property
    def pairs(self) -> slice:
        return slice(self.first_pair, self.first_pair + len(self.cell_starts) - 1)

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """Each pair's numbers of source words and of target words."""
        sides = (np.diff(starts).tolist() for starts in (self.source_starts, self.target_starts))
        return list(zip(*sides, strict=True))

    def matrices(self, cells: np.ndarray) -> list[np.ndarray]:
        """Values of cells as one (source words, target words) view for each pair."""
        starts, heights = self.cell_starts.tolist(), np.diff(self.source_starts).tolist()
        return [
            cells[start:end].reshape(height, -1)
            for (start, end), height in zip(itertools.pairwise(starts), heights, strict=True)
        ]


class LinkValues(NamedTuple):
    """Weights or expected counts: of each cell's link, and of each word having no link."""

    linked: np.ndarray
    source_unlinked: np.ndarray
    target_unlinked: np.ndarray


class Entries(NamedTuple):
    """Pairs of types, grouped by their source type."""

    source_types: list[str]
    target_types: list[str]
    source: np.ndarray
    target: np.ndarray


class Grid:
    def __init__(self, pairs: Sequence[SentencePair], boundary: int = 0) -> None:
        """No block has pairs from both sides of `boundary`."""
        source_types, source, source_starts = encode([pair.source for pair in pairs])
        target_types, target, target_starts = encode([pair.target for pair in pairs])
        cell_starts = starts_of(np.diff(source_starts) * np.diff(target_starts))
        cells, entry_source, entry_target = _index_cells(
            source, target, source_starts, target_starts, cell_starts,
            np.argsort(source, kind="stable"), len(target_types),
        )  # fmt: skip
        self.entries = Entries(source_types, target_types, entry_source, entry_target)
        self.source_frequencies = np.bincount(source, minlength=len(source_types))
        self.target_frequencies = np.bincount(target, minlength=len(target_types))
        cuts = np.searchsorted(cell_starts, np.arange(0, len(cells), _CELLS_IN_A_BLOCK))
        self.blocks = [
            Block(
                first,
                source[source_starts[first] : source_starts[last]],
                target[target_starts[first] : target_starts[last]],
                cells[cell_starts[first] : cell_starts[last]],
                source_starts[first : last + 1] - source_starts[first],
                target_starts[first : last + 1] - target_starts[first],
                cell_starts[first : last + 1] - cell_starts[first],
            )
            for first, last in itertools.pairwise(sorted({*cuts.tolist(), boundary, len(pairs)}))
        ]


def encode(sentences: Sequence[Words]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The word types, each word's type, and where each sentence starts."""
    starts = starts_of(np.fromiter(map(len, sentences), np.int64, len(sentences)))
    spellings: dict[str, int] = defaultdict(itertools.count().__next__)
    words = itertools.chain.from_iterable(sentences)
    ids = np.fromiter(map(spellings.__getitem__, words), np.int32, starts[-1])
    types, type_of_spelling = number([lookup_form(spelling) for spelling in spellings])
    return types, type_of_spelling[ids], starts


def number(items: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct items, and each item's place among them."""
    ids: dict[str, int] = {}
    places = np.array([ids.setdefault(item, len(ids)) for item in items], np.int32)
    return list(ids), places


def starts_of(sizes: np.ndarray | Sequence[int]) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


@kernel
def values_of_pair(block: Block, values: LinkValues, pair: int) -> LinkValues:
    """Views of one pair's values, with its cells as (source words, target words)."""
    source = values.source_unlinked[block.source_starts[pair] : block.source_starts[pair + 1]]
    target = values.target_unlinked[block.target_starts[pair] : block.target_starts[pair + 1]]
    cells = values.linked[block.cell_starts[pair] : block.cell_starts[pair + 1]]
    return LinkValues(cells.reshape((len(source), len(target))), source, target)


@kernel
def _index_cells(
    source: np.ndarray,
    target: np.ndarray,
    source_starts: np.ndarray,
    target_starts: np.ndarray,
    cell_starts: np.ndarray,
    by_type: np.ndarray,
    target_type_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Visit the source words type by type, so that a plain array can stand for a hash table."""
    pair_of_word = np.empty(len(source), np.int32)
    for index in range(len(source_starts) - 1):
        pair_of_word[source_starts[index] : source_starts[index + 1]] = index
    cells = np.empty(cell_starts[-1], np.uint32)
    # Only the pages that are written to take memory.
    entry_source = np.empty(len(cells), np.int32)
    entry_target = np.empty(len(cells), np.int32)
    latest = np.full(target_type_count, -1, np.int64)
    count = first_of_type = 0
    current_type = -1
    for word in by_type:
        if source[word] != current_type:
            current_type, first_of_type = int(source[word]), count
        pair = pair_of_word[word]
        start, end = target_starts[pair], target_starts[pair + 1]
        cell = cell_starts[pair] + (word - source_starts[pair]) * (end - start)
        for position in range(start, end):
            other = target[position]
            if latest[other] < first_of_type:
                latest[other] = count
                entry_source[count], entry_target[count] = current_type, other
                count += 1
            cells[cell + position - start] = latest[other]
    return cells, entry_source[:count].copy(), entry_target[:count].copy()
