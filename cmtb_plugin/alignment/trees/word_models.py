"""The word model under a tree model: the HMM, or for Gildea's plain models IBM Model 1.

It gives the first translation table, counts the pairs that have no trees, and aligns those that
a tree model cannot: over-long ones, and those without any derivation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, Grid, LinkValues
from cmtb_plugin.alignment.words.hmm import HmmOnGrid
from cmtb_plugin.alignment.words.ibm import Ibm1, model1_counts
from cmtb_plugin.alignment.words.lexical import Counts, LexicalModel


class Model1OnGrid(NamedTuple):
    """Model 1 from source to target, with the methods of `HmmOnGrid` that the tree models use."""

    grid: Grid
    lexical: LexicalModel
    null: float

    @classmethod
    def trained(cls, settings: Ibm1, grid: Grid) -> "Model1OnGrid":
        model = cls(grid, settings.train_on_grid(grid)[0], settings.null_probability)
        # Model 1 has no t(null | e), which a tree model needs. One more step counts it.
        model.lexical.estimate(model.link_counts(grid.blocks))
        return model

    def weights(self, block: Block) -> LinkValues:
        return self.lexical.weights(block)

    def links(self, block: Block, weights: LinkValues) -> LinkValues:
        counts = model1_counts(block, weights, self.null)
        passed_over = [(1 - links).prod(axis=1) for links in block.matrices(counts.linked)]
        return counts._replace(source_unlinked=np.maximum(np.concatenate(passed_over), 0))

    def link_counts(self, blocks: Sequence[Block]) -> Counts:
        counts = self.lexical.new_counts()
        for block in blocks:
            counts.add(block, self.links(block, self.weights(block)))
        return counts


WordModel = HmmOnGrid | Model1OnGrid
