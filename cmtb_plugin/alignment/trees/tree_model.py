"""What Gildea's (2003) tree-to-string and tree-to-tree models share: their tables, and EM.

They start from the HMM's translation table. The HMM also counts the pairs that have no trees,
and aligns those that a tree model cannot: over-long ones, and those without any derivation.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from cmtb_plugin.alignment.base import Alignment, Alignments
from cmtb_plugin.alignment.grid import Block, Grid, LinkValues
from cmtb_plugin.alignment.trees.forest import (
    Forest,
    build_forest,
    member_labels,
    node_labels,
    to_nodes,
)
from cmtb_plugin.alignment.trees.orders import OrderTable
from cmtb_plugin.alignment.trees.tree_tables import TreeCounts, TreeTables, TreeValues
from cmtb_plugin.alignment.words.hmm import Hmm, HmmOnGrid
from cmtb_plugin.alignment.words.hmm_kernels import agreed_counts
from cmtb_plugin.compiled import in_parallel, kernel
from cmtb_plugin.corpus.parallel import SentencePair, Syntax
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

MAX_TREE_WORDS = 250

_GUIDE_FLOOR = 0.01
_TYPICAL_INSERTION = 0.3
_LEAST_DELETION = 1e-12


class TreeBlock(NamedTuple):
    block: Block
    source: Forest
    target: Forest | None
    order_places: np.ndarray


class Expectation(NamedTuple):
    words: LinkValues
    tree: TreeValues
    log_likelihoods: np.ndarray
    """Of each pair, up to the target words' own probability; -inf where there is no derivation."""


@dataclass(kw_only=True)
class TreeAligner(Hmm):
    clones: ClassVar[bool] = False
    needs_target_trees: ClassVar[bool] = False

    iterations: int = 2
    max_fan_out: int = 5
    tree_smoothing: float = 10.0
    guide: float = 0.5
    tables: TreeTables = field(init=False, repr=False)
    log_likelihoods: list[float] = field(init=False, repr=False, default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("iterations", self.iterations, 0)
        check_range("max_fan_out", self.max_fan_out, 2, 8)
        check_range("tree_smoothing", self.tree_smoothing, 0)
        check_range("guide", self.guide, 0, 4)

    @abstractmethod
    def _initial_choices(self) -> list[list[float]]:
        """The distributions from which each node chooses, given its own and its parent's label."""

    @abstractmethod
    def _inside_outside(self, trees: TreeBlock, words: LinkValues, tree: TreeValues) -> Expectation:
        """Expected counts, from the weights of a block."""

    def check(self, pairs: Sequence[SentencePair]) -> None:
        if not all(self._has_trees(pair) for pair in pairs if pair.source and pair.target):
            sides = "both sides" if self.needs_target_trees else "the source side"
            raise CmtbError(
                f"{self.name} needs trees on {sides}, as CoNLL-U or in brackets.\n"
                "Parse the text with `cmtb parse` first, or choose hmm."
            )

    def state(self) -> Bundle:
        return super().state() | nest("tree", self.tables.state())

    def restore(self, state: Bundle) -> None:
        super().restore(state)
        stored = unnest("tree", state)
        self.tables = TreeTables(stored["labels"], self._initial_choices(), self.tree_smoothing)
        self.tables.restore(stored)

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        with_trees = [pair for pair in pairs if self._fits(pair)]
        grid = Grid(with_trees + [pair for pair in pairs if not self._fits(pair)], len(with_trees))
        hmm = self._train_on_grid(grid)
        blocks = [block for block in grid.blocks if block.first_pair < len(with_trees)]
        plain_counts, _ = hmm.expected_counts(grid.blocks[len(blocks) :])

        labels = node_labels(pair.source_tree for pair in with_trees)
        self.tables = TreeTables(labels, self._initial_choices(), self.tree_smoothing)
        orders = OrderTable()
        tree_blocks = [self._tree_block(block, with_trees, orders) for block in blocks]
        self.log_likelihoods = []
        for iteration in range(1, self.iterations + 1):
            counts, tree_counts = plain_counts.copy(), TreeCounts(self.tables, orders)
            log_likelihood = 0.0
            for trees, found in self._expect(hmm, tree_blocks, orders, f"iteration {iteration}"):
                counts.add(trees.block, found.words)
                tree_counts.add(trees.source, trees.order_places, found.tree)
                log_likelihood += found.log_likelihoods[np.isfinite(found.log_likelihoods)].sum()
            hmm.lexical.estimate(counts)
            self.tables.estimate(tree_counts)
            self.log_likelihoods.append(float(log_likelihood))
        self.table = hmm.lexical.table()

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        fitting = [index for index, pair in enumerate(pairs) if self._fits(pair)]
        others = [index for index, pair in enumerate(pairs) if not self._fits(pair)]
        found: dict[int, Alignment] = {}
        if others:
            found.update(zip(others, super()._align([pairs[i] for i in others]).items, strict=True))
        if fitting:
            with_trees = [pairs[index] for index in fitting]
            hmm, orders = self._on_new_grid(with_trees), OrderTable()
            tree_blocks = [self._tree_block(b, with_trees, orders) for b in hmm.grid.blocks]
            for trees, expected in self._expect(hmm, tree_blocks, orders, "aligning"):
                for index, links, log_likelihood in zip(
                    fitting[trees.block.pairs],
                    trees.block.matrices(expected.words.linked),
                    expected.log_likelihoods,
                    strict=True,
                ):
                    found[index] = Alignment(links, links)
                    if not np.isfinite(log_likelihood):
                        others.append(index)
        return Alignments([found[index] for index in range(len(pairs))], sorted(others))

    def _expect(
        self, hmm: HmmOnGrid, blocks: Sequence[TreeBlock], orders: OrderTable, description: str
    ) -> Iterator[tuple[TreeBlock, Expectation]]:
        order_weights = self.tables.order.weights(orders)

        def expect(trees: TreeBlock) -> tuple[TreeBlock, Expectation]:
            block, lexical = trees.block, hmm.weights(trees.block)
            guide = agreed_counts(block, *hmm.posteriors(block, lexical)[:2], True)
            deletion = np.maximum(
                lexical.source_unlinked * hmm.lexical.deletion_rate, _LEAST_DELETION
            )
            words = LinkValues(
                *(
                    weight * (posterior + _GUIDE_FLOOR) ** self.guide
                    for weight, posterior in zip(
                        lexical._replace(source_unlinked=deletion), guide, strict=True
                    )
                )
            )
            weights = self.tables.weights(trees.source, order_weights[trees.order_places])
            found = self._inside_outside(trees, words, weights)
            failed = ~np.isfinite(found.log_likelihoods)
            starts = (block.cell_starts, block.source_starts, block.target_starts)
            for counts, stand_in, side in zip(found.words, guide, starts, strict=True):
                np.copyto(counts, stand_in, where=np.repeat(failed, np.diff(side)))
            return trees, found

        expected = in_parallel(expect, blocks)
        return iter(progress(expected, f"{self.name}, {description}", "blocks", total=len(blocks)))

    def _has_trees(self, pair: SentencePair) -> bool:
        return pair.source_tree is not None and (
            pair.target_tree is not None or not self.needs_target_trees
        )

    def _fits(self, pair: SentencePair) -> bool:
        return self._has_trees(pair) and max(len(pair.source), len(pair.target)) <= MAX_TREE_WORDS

    def _tree_block(
        self, block: Block, pairs: Sequence[SentencePair], orders: OrderTable
    ) -> TreeBlock:
        max_pooled = self.max_fan_out + 1 if self.needs_target_trees else 0

        def forest(trees: Iterable[Syntax | None]) -> Forest:
            nodes = [to_nodes(tree, self.max_fan_out) for tree in trees if tree is not None]
            return build_forest(nodes, self.tables.label_id, max_pooled)

        source = forest(pair.source_tree for pair in pairs[block.pairs])
        target = None
        if self.needs_target_trees:
            target = forest(pair.target_tree for pair in pairs[block.pairs])
        return TreeBlock(block, source, target, orders.add(member_labels(source)))


@kernel
def normalized(words: LinkValues) -> tuple[LinkValues, float]:
    """One pair's weights, with those of each target word summing to 1, and the log of the scale.

    Every derivation yields each target word once, so no posterior changes.
    """
    linked, null = words.linked.astype(np.float64), words.target_unlinked.astype(np.float64)
    totals = linked.sum(axis=0) + _TYPICAL_INSERTION * null + 1e-300
    deleted = words.source_unlinked.astype(np.float64)
    return LinkValues(linked / totals, deleted, null / totals), np.log(totals).sum()
