"""IBM Model 2 as Brown et al. (1993) define it, with a learned table of positions."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cmtb_plugin.alignment.grid import Block, Grid, LinkValues, starts_of
from cmtb_plugin.alignment.words.ibm import Ibm1, model1_counts
from cmtb_plugin.alignment.words.lexical import LexicalModel
from cmtb_plugin.compiled import in_parallel
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

Size = tuple[int, int]

_PARTS_OF_A_SENTENCE = 10
_TINY = 1e-12


class Positions:
    """a(i | j, n, m), the probability that word j of m links to word i of n.

    Few pairs share both lengths, so the table backs off to one over tenths of the two sentences.
    """

    def __init__(self, counts: dict[Size, np.ndarray], smoothing: float) -> None:
        self.counts, self._smoothing = counts, smoothing + _TINY
        taken, offered = np.zeros((2, _PARTS_OF_A_SENTENCE, _PARTS_OF_A_SENTENCE))
        for size, seen in counts.items():
            np.add.at(taken, _tenths(size), seen)
            np.add.at(offered, _tenths(size), np.broadcast_to(seen.mean(axis=0), size))
        self._coarse = (taken + 1) / (offered + 1)

    def probabilities(self, size: Size) -> np.ndarray:
        """(source words, target words)"""
        coarse = self._coarse[_tenths(size)]
        smoothed = self.counts.get(size, 0) + self._smoothing * coarse / coarse.sum(axis=0)
        return smoothed / smoothed.sum(axis=0)

    def state(self) -> Bundle:
        cells = np.concatenate([seen.ravel() for seen in self.counts.values()])
        return {"sizes": np.array(list(self.counts)), "counts": cells}

    @classmethod
    def restored(cls, state: Bundle, smoothing: float) -> "Positions":
        cells = np.split(state["counts"], starts_of(state["sizes"].prod(axis=1))[1:-1])
        sizes = zip(state["sizes"].tolist(), cells, strict=True)
        return cls({(n, m): seen.reshape(n, m) for (n, m), seen in sizes}, smoothing)


@dataclass(kw_only=True)
class Ibm2Table(Ibm1):
    """Model 1 for `iterations`, then Model 2 for as many."""

    name: ClassVar[str] = "ibm2-table"
    symmetrization: ClassVar[str] = "threshold"

    def _train_direction(self, pairs: Sequence[SentencePair]) -> Bundle:
        grid = Grid(pairs)
        lexical, _ = self.train_on_grid(grid)
        positions = Positions({}, self.smoothing)
        for _ in progress(range(self.iterations), "learning positions", "iterations"):
            counts = lexical.new_counts()
            seen: dict[Size, np.ndarray] = {}
            for block, expected in self._expected(grid, lexical, positions):
                counts.add(block, expected)
                for links in block.matrices(expected.linked):
                    seen[links.shape] = seen.get(links.shape, 0) + links
            lexical.estimate(counts)
            positions = Positions(seen, self.smoothing)
        return lexical.table() | nest("positions", positions.state())

    def _align_direction(self, pairs: Sequence[SentencePair], table: Bundle) -> list[np.ndarray]:
        grid = Grid(pairs)
        lexical = LexicalModel(grid, self).load(table)
        positions = Positions.restored(unnest("positions", table), self.smoothing)
        expected = self._expected(grid, lexical, positions)
        return [links for block, found in expected for links in block.matrices(found.linked)]

    def _expected(
        self, grid: Grid, lexical: LexicalModel, positions: Positions
    ) -> Iterator[tuple[Block, LinkValues]]:
        @functools.cache
        def against_model1(size: Size) -> np.ndarray:
            return positions.probabilities(size).ravel() * size[0]

        def expect(block: Block) -> tuple[Block, LinkValues]:
            weights = lexical.weights(block)
            weights.linked[:] *= np.concatenate([against_model1(size) for size in block.sizes])
            return block, model1_counts(block, weights, self.null_probability)

        return in_parallel(expect, grid.blocks)


def _tenths(size: Size) -> tuple[np.ndarray, ...]:
    """Indexes the coarse table by the middles of the words."""
    return np.ix_(*(((np.arange(n) + 0.5) / n * _PARTS_OF_A_SENTENCE).astype(int) for n in size))
