"""What Gildea's (2003) tree-to-string and tree-to-tree models share: their tables, and EM."""

import functools
import itertools
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from cmtb_plugin.alignment.base import Alignment, Alignments
from cmtb_plugin.alignment.grid import Block, Grid, LinkValues
from cmtb_plugin.alignment.trees.compounds import with_compounds
from cmtb_plugin.alignment.trees.forest import (
    Forest,
    build_forest,
    member_labels,
    node_labels,
    to_nodes,
)
from cmtb_plugin.alignment.trees.head_kernels import Arcs
from cmtb_plugin.alignment.trees.head_model import build_arcs
from cmtb_plugin.alignment.trees.orders import OrderTable
from cmtb_plugin.alignment.trees.tree_tables import TreeCounts, TreeTables, TreeValues
from cmtb_plugin.alignment.trees.vote import Vote, guided, vote
from cmtb_plugin.alignment.trees.word_models import Model1OnGrid, WordModel
from cmtb_plugin.alignment.words.hmm import Hmm, HmmOnGrid
from cmtb_plugin.alignment.words.hmm_kernels import agreed_counts
from cmtb_plugin.alignment.words.ibm import Ibm1
from cmtb_plugin.alignment.words.lexical import LexicalModel
from cmtb_plugin.compiled import in_parallel, kernel
from cmtb_plugin.corpus.parallel import SentencePair, Syntax
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

MAX_TREE_WORDS = 250

_THRESHOLD_OF_A_VOTE = 0.45
_TYPICAL_INSERTION = 0.3
_LEAST_DELETION = 1e-12


class TreeBlock(NamedTuple):
    block: Block
    source: Forest
    target: Forest | None
    order_places: np.ndarray
    arcs: Arcs | None = None
    """Of the source trees, if there is a vote."""


class Expectation(NamedTuple):
    words: LinkValues
    tree: TreeValues
    log_likelihoods: np.ndarray
    """Of each pair, up to the target words' own probability; -inf where there is no derivation."""

    @property
    def failed(self) -> np.ndarray:
        return ~np.isfinite(self.log_likelihoods)


class _Outcome(NamedTuple):
    trees: TreeBlock
    expected: Expectation
    vote: Vote | None

    def alignments(self) -> list[Alignment]:
        matrices = self.trees.block.matrices
        if self.vote is None:
            return [Alignment(links, links) for links in matrices(self.expected.words.linked)]
        return list(map(Alignment, matrices(self.vote.forward), matrices(self.vote.reverse)))

    def word_counts(self) -> LinkValues:
        if self.vote is None:
            return self.expected.words
        return agreed_counts(self.trees.block, self.vote.forward, self.vote.reverse, False)


@dataclass(kw_only=True)
class TreeAligner(Hmm):
    clones: ClassVar[bool] = False
    needs_target_trees: ClassVar[bool] = False

    iterations: int = 2
    max_fan_out: int = 5
    tree_smoothing: float = 10.0
    guide: float = 0.0
    word_power: float = 0.6
    vote: bool = True
    plain: bool = False
    """Gildea's model alone, started from Model 1. It has no guide, no power and no vote."""
    tables: TreeTables = field(init=False, repr=False)
    log_likelihoods: list[float] = field(init=False, repr=False, default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("iterations", self.iterations, 0)
        check_range("max_fan_out", self.max_fan_out, 2, 8)
        check_range("tree_smoothing", self.tree_smoothing, 0)
        check_range("guide", self.guide, 0, 4)
        check_range("word_power", self.word_power, 0.1, 1)
        if self.plain:
            if self.encoder or self.guide:
                raise CmtbError("a plain tree model has no HMM, so it takes no encoder or guide.")
            self.word_power, self.vote = 1.0, False
        if self.vote and not self.encoder:
            self.threshold = _THRESHOLD_OF_A_VOTE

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
        words = nest("table", self.table) if self.plain else super().state()
        return words | nest("tree", self.tables.state())

    def restore(self, state: Bundle) -> None:
        if self.plain:
            self.table = unnest("table", state)
        else:
            super().restore(state)
        stored = unnest("tree", state)
        self.tables = TreeTables(stored["labels"], self._initial_choices(), self.tree_smoothing)
        self.tables.restore(stored)

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        with_trees = [pair for pair in pairs if self._fits(pair)]
        grid = Grid(with_trees + [pair for pair in pairs if not self._fits(pair)], len(with_trees))
        words = self._train_word_model(grid)
        blocks = [block for block in grid.blocks if block.first_pair < len(with_trees)]
        counts_without_trees = words.link_counts(grid.blocks[len(blocks) :])

        labels = node_labels(pair.source_tree for pair in with_trees)
        self.tables = TreeTables(labels, self._initial_choices(), self.tree_smoothing)
        orders = OrderTable()
        tree_blocks = [self._tree_block(block, with_trees, orders) for block in blocks]
        self.log_likelihoods = []
        for iteration in range(1, self.iterations + 1):
            counts, tree_counts = counts_without_trees.copy(), TreeCounts(self.tables, orders)
            log_likelihood = 0.0
            for outcome in self._expect(words, tree_blocks, orders, f"iteration {iteration}"):
                trees, expected, voted = outcome
                counts.add(trees.block, outcome.word_counts())
                tree_counts.add(trees.source, trees.order_places, expected.tree)
                if voted is not None:
                    tree_counts.jumps += voted.jump_counts
                log_likelihood += expected.log_likelihoods[~expected.failed].sum()
            words.lexical.estimate(counts)
            self.tables.estimate(tree_counts)
            self.log_likelihoods.append(float(log_likelihood))
        self.table = words.lexical.table()

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        fitting = [index for index, pair in enumerate(pairs) if self._fits(pair)]
        others = [index for index, pair in enumerate(pairs) if not self._fits(pair)]
        found: dict[int, Alignment] = {}
        if others:
            found.update(zip(others, self._align_words([pairs[i] for i in others]), strict=True))
        if fitting:
            with_trees = [pairs[index] for index in fitting]
            words, orders = self._word_model_on(with_trees), OrderTable()
            tree_blocks = [self._tree_block(b, with_trees, orders) for b in words.grid.blocks]
            for outcome in self._expect(words, tree_blocks, orders, "aligning"):
                indices = fitting[outcome.trees.block.pairs]
                found.update(zip(indices, outcome.alignments(), strict=True))
                others += itertools.compress(indices, outcome.expected.failed)
        for index in fitting if self.vote else ():
            found[index] = with_compounds(pairs[index].source_tree, found[index], self.threshold)
        return Alignments([found[index] for index in range(len(pairs))], sorted(others))

    def _expect(
        self, words: WordModel, blocks: Sequence[TreeBlock], orders: OrderTable, description: str
    ) -> Iterator[_Outcome]:
        """The E-step, block by block."""
        expect = functools.partial(self._expect_block, words, self.tables.order.weights(orders))
        outcomes = in_parallel(expect, blocks)
        return iter(progress(outcomes, f"{self.name}, {description}", "blocks", total=len(blocks)))

    def _expect_block(
        self, words: WordModel, order_weights: np.ndarray, trees: TreeBlock
    ) -> _Outcome:
        block, weights = trees.block, words.weights(trees.block)
        expected = self._inside_outside(
            trees,
            self._leaf_weights(words, block, weights),
            self.tables.weights(trees.source, order_weights[trees.order_places]),
        )
        if expected.failed.any():
            _stand_in(block, expected, words.links(block, weights))
        if trees.arcs is None:
            return _Outcome(trees, expected, None)
        assert isinstance(words, HmmOnGrid)
        by_tree, jumps = expected.words.linked, self.tables.jumps
        voted = vote(block, trees.arcs, by_tree, words, weights, jumps, self.null_probability)
        return _Outcome(trees, expected, voted)

    def _leaf_weights(self, words: WordModel, block: Block, weights: LinkValues) -> LinkValues:
        """With which a leaf becomes a word or nothing, and a word is inserted.

        A power below 1 flattens them, so that the tree has more of a say.
        """
        linked, unlinked, inserted = (part**self.word_power for part in weights)
        deleted = np.maximum(unlinked * words.lexical.deletion_rate, _LEAST_DELETION)
        leaves = LinkValues(linked, deleted, inserted)
        return guided(leaves, words.links(block, weights), self.guide) if self.guide else leaves

    def _train_word_model(self, grid: Grid) -> WordModel:
        if not self.plain:
            return self._train_on_grid(grid)
        shared = ("smoothing", "stems", "spelling", "leave_out", "null_probability")
        settings = {key: getattr(self, key) for key in shared}
        return Model1OnGrid.trained(Ibm1(iterations=self.model1_iterations, **settings), grid)

    def _word_model_on(self, pairs: Sequence[SentencePair]) -> WordModel:
        if not self.plain:
            return self._on_new_grid(pairs)
        grid = Grid(pairs)
        return Model1OnGrid(grid, LexicalModel(grid, self).load(self.table), self.null_probability)

    def _align_words(self, pairs: Sequence[SentencePair]) -> list[Alignment]:
        """By the word model alone."""
        if not self.plain:
            return super()._align(pairs).items
        words = self._word_model_on(pairs)
        return [
            Alignment(links, links)
            for block in words.grid.blocks
            for links in block.matrices(words.links(block, words.weights(block)).linked)
        ]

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

        source_trees = [pair.source_tree for pair in pairs[block.pairs] if pair.source_tree]
        source, target = forest(source_trees), None
        if self.needs_target_trees:
            target = forest(pair.target_tree for pair in pairs[block.pairs])
        arcs = build_arcs(source_trees, self.tables.label_id) if self.vote else None
        return TreeBlock(block, source, target, orders.add(member_labels(source)), arcs)


def _stand_in(block: Block, expected: Expectation, links: LinkValues) -> None:
    """Give the word model's links to the pairs that have no derivation."""
    starts = (block.cell_starts, block.source_starts, block.target_starts)
    for counts, own_links, own_starts in zip(expected.words, links, starts, strict=True):
        np.copyto(counts, own_links, where=np.repeat(expected.failed, np.diff(own_starts)))


@kernel
def normalized(words: LinkValues) -> tuple[LinkValues, float]:
    """One pair's weights, with those of each target word summing to 1, and the log of the scale.

    Every derivation yields each target word once, so no posterior changes.
    """
    linked, null = words.linked.astype(np.float64), words.target_unlinked.astype(np.float64)
    totals = linked.sum(axis=0) + _TYPICAL_INSERTION * null + 1e-300
    deleted = words.source_unlinked.astype(np.float64)
    return LinkValues(linked / totals, deleted, null / totals), np.log(totals).sum()
