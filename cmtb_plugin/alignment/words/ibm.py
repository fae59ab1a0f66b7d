"""IBM Model 1, and Model 2 in the diagonal form of fast_align (Dyer et al. 2013).

Each direction is trained on its own.
"""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize import brentq

from cmtb_plugin.alignment.base import Alignment, Alignments, swapped
from cmtb_plugin.alignment.grid import Block, Grid, LinkValues, values_of_pair
from cmtb_plugin.alignment.words.lexical import LexicalAligner, LexicalModel
from cmtb_plugin.compiled import in_parallel, kernel
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import check_range
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

_TENSION_BOUNDS = (0.1, 14.0)


@dataclass(kw_only=True)
class Ibm1(LexicalAligner):
    name: ClassVar[str] = "ibm1"
    symmetrization: ClassVar[str] = "grow-diag-final-and"
    initial_tension: ClassVar[float] = 0.0

    iterations: int = 5
    null_probability: float = 0.08

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("iterations", self.iterations, 1)
        check_range("null_probability", self.null_probability, 0.001, 0.999)

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        forward, reverse = self._train_direction(pairs), self._train_direction(swapped(pairs))
        self.table = nest("forward", forward) | nest("reverse", reverse)

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        forward = self._align_direction(pairs, unnest("forward", self.table))
        reverse = self._align_direction(swapped(pairs), unnest("reverse", self.table))
        return Alignments([Alignment(f, r.T) for f, r in zip(forward, reverse, strict=True)])

    def state(self) -> Bundle:
        return self.table

    def restore(self, state: Bundle) -> None:
        self.table = state

    def train_on_grid(self, grid: Grid) -> tuple[LexicalModel, float]:
        """One direction's translation table and tension."""
        lexical = LexicalModel(grid, self)
        sizes = Counter(size for block in grid.blocks for size in block.sizes)
        tension = self.initial_tension
        for iteration in progress(range(self.iterations), f"training {self.name}", "iterations"):
            counts = lexical.new_counts()
            distance = links = 0.0
            expect = functools.partial(self._expect, lexical, tension)
            for block, (expected, block_distance) in zip(
                grid.blocks, in_parallel(expect, grid.blocks), strict=True
            ):
                counts.add(block, expected)
                distance += block_distance
                links += float(expected.linked.sum())
            lexical.estimate(counts)
            if tension and iteration and links:
                tension = _fit_tension(sizes, distance / links)
        return lexical, tension

    def _train_direction(self, pairs: Sequence[SentencePair]) -> Bundle:
        lexical, tension = self.train_on_grid(Grid(pairs))
        return {"tension": tension, **lexical.table()}

    def _align_direction(self, pairs: Sequence[SentencePair], table: Bundle) -> list[np.ndarray]:
        grid = Grid(pairs)
        lexical = LexicalModel(grid, self).load(table)

        def align(block: Block) -> list[np.ndarray]:
            return block.matrices(self._expect(lexical, table["tension"], block)[0].linked)

        return [matrix for matrices in in_parallel(align, grid.blocks) for matrix in matrices]

    def _expect(
        self, lexical: LexicalModel, tension: float, block: Block
    ) -> tuple[LinkValues, float]:
        values = lexical.weights(block)
        return values, _to_posteriors(block, values, tension, self.null_probability)


@dataclass(kw_only=True)
class Ibm2(Ibm1):
    name: ClassVar[str] = "ibm2"
    symmetrization: ClassVar[str] = "threshold"
    initial_tension: ClassVar[float] = 4.0


def model1_counts(block: Block, weights: LinkValues, null: float) -> LinkValues:
    """p(e_i | f_j) for each cell, and each target word's probability of null."""
    counts = LinkValues(*(part.copy() for part in weights))
    _to_posteriors(block, counts, 0.0, null)
    return counts


def _fit_tension(sizes: Counter[tuple[int, int]], mean_distance: float) -> float:
    """The tension under which links are expected as far from the diagonal as they were seen."""
    table = np.array([(*size, count) for size, count in sizes.items()])

    def excess(tension: float) -> float:
        return _prior_mean_distance(table, tension) - mean_distance

    lowest, highest = _TENSION_BOUNDS
    if excess(lowest) <= 0:
        return lowest
    return highest if excess(highest) >= 0 else float(brentq(excess, lowest, highest, xtol=0.01))


@kernel
def _diagonal_prior(n: int, m: int, tension: float) -> tuple[np.ndarray, np.ndarray]:
    """p(i | j, n, m) and the distance from the diagonal, both (source words, target words)."""
    source, target = np.arange(1, n + 1) / n, np.arange(1, m + 1) / m
    source_growth, target_growth = np.exp(tension * source), np.exp(tension * target)
    prior, distance, totals = np.empty((n, m)), np.empty((n, m)), np.zeros(m)
    for i in range(n):
        for j in range(m):
            distance[i, j] = abs(source[i] - target[j])
            nearer = min(source_growth[i], target_growth[j])
            prior[i, j] = nearer / max(source_growth[i], target_growth[j])
            totals[j] += prior[i, j]
    for i in range(n):
        for j in range(m):
            prior[i, j] /= totals[j]
    return prior, distance


@kernel
def _prior_mean_distance(sizes: np.ndarray, tension: float) -> float:
    total = words = 0.0
    for n, m, count in sizes:
        prior, distance = _diagonal_prior(n, m, tension)
        total += count * (prior * distance).sum()
        words += count * m
    return total / words


@kernel
def _to_posteriors(block: Block, values: LinkValues, tension: float, null: float) -> float:
    """Turn weights into posteriors, in place. Gives the links' summed distance off the diagonal."""
    values.source_unlinked[:] = 0
    summed_distance = 0.0
    for pair in range(len(block.cell_starts) - 1):
        linked, _, unlinked = values_of_pair(block, values, pair)
        n, m = linked.shape
        prior, distance = _diagonal_prior(n, m, tension)
        totals = np.empty(m)
        for j in range(m):
            unlinked[j] *= null / (1 - null)
            totals[j] = unlinked[j] + 1e-30
        for i in range(n):
            for j in range(m):
                linked[i, j] *= prior[i, j]
                totals[j] += linked[i, j]
        for i in range(n):
            for j in range(m):
                linked[i, j] /= totals[j]
                summed_distance += linked[i, j] * distance[i, j]
        for j in range(m):
            unlinked[j] /= totals[j]
    return summed_distance
