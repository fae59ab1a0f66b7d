"""Yamada and Knight's (2001) tree-to-string model, and Gildea's (2003) with clones.

Each node reorders its children; inserts a word or a clone to its left or right, or nothing;
and, if it is a leaf, becomes one word or none. A clone is a copy of any subtree that yields at
least one word and holds no clone itself, so a clone-free pass comes first.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues, values_of_pair
from cmtb_plugin.alignment.trees.forest import Forest, members_of
from cmtb_plugin.alignment.trees.inside_outside import inside_outside
from cmtb_plugin.alignment.trees.span_charts import (
    CLONES,
    NOTHING,
    NULL_WORD,
    PARTIAL,
    SUBTREE,
    Beam,
    Plan,
)
from cmtb_plugin.alignment.trees.tree_model import Expectation, TreeAligner, TreeBlock, normalized
from cmtb_plugin.alignment.trees.tree_tables import TreeValues
from cmtb_plugin.compiled import kernel
from cmtb_plugin.errors import check_range

NO_INSERTION, WORD_LEFT, WORD_RIGHT, CLONE_LEFT, CLONE_RIGHT = range(5)
_INSERTIONS = 5
_WORDS = [WORD_LEFT, WORD_RIGHT]
_SECOND_TRY_WIDENING = 1e-3
_BITS_PER_WORD = 1.5


@dataclass(kw_only=True)
class TreeToString(TreeAligner):
    name: ClassVar[str] = "tree-to-string"

    insertion_probability: float | None = None
    beam: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("beam", self.beam, 0, 0.5)
        if self.insertion_probability is not None:
            check_range("insertion_probability", self.insertion_probability, 0.001, 0.999)

    def _initial_choices(self) -> list[list[float]]:
        clone = 0.01 if self.clones else 0.0
        return [[0.84 - 2 * clone, 0.12, 0.04, clone, clone]]

    def _inside_outside(self, trees: TreeBlock, words: LinkValues, tree: TreeValues) -> Expectation:
        choices = tree.choices
        if self.insertion_probability is not None:
            choices = _with_fixed_insertion(choices, self.insertion_probability)
        weights = np.concatenate([tree.order, choices.ravel(), tree.clone])
        counts = np.zeros_like(weights)
        word_counts = LinkValues(*map(np.zeros_like, words))
        # Flatter weights leave less to a word's true link. Without more credit for each word, the
        # beam would drop the long spans.
        beam = Beam(self.beam, _BITS_PER_WORD / self.word_power)
        log_likelihoods = _expect(
            trees.block, trees.source, weights, words, self.clones, beam, counts, word_counts
        )
        order, insertions, clones = np.split(counts, np.cumsum([len(tree.order), choices.size]))
        tree_counts = TreeValues(order, insertions.reshape(choices.shape), clones)
        return Expectation(word_counts, tree_counts, log_likelihoods)


@dataclass(kw_only=True)
class TreeToStringClone(TreeToString):
    name: ClassVar[str] = "tree-to-string-clone"
    clones: ClassVar[bool] = True


def _with_fixed_insertion(choices: np.ndarray, probability: float) -> np.ndarray:
    """Only the side of an inserted word, and what happens otherwise, stay as learned."""
    is_word = np.isin(np.arange(_INSERTIONS), _WORDS)
    fixed = np.empty_like(choices)
    for part, share in ((is_word, probability), (~is_word, 1 - probability)):
        fixed[:, part] = share * choices[:, part] / choices[:, part].sum(axis=1, keepdims=True)
    return fixed


@kernel
def _expect(
    block: Block,
    forest: Forest,
    weights: np.ndarray,
    words: LinkValues,
    clones: bool,
    beam: Beam,
    counts: np.ndarray,
    word_counts: LinkValues,
) -> np.ndarray:
    log_likelihoods = np.empty(len(block.cell_starts) - 1)
    for pair in range(len(log_likelihoods)):
        own_words, log_scale = normalized(values_of_pair(block, words, pair))
        own_counts = values_of_pair(block, word_counts, pair)
        plan = _plan(forest, pair, len(own_words.source_unlinked), clones)
        for width in (beam.width, beam.width * _SECOND_TRY_WIDENING):
            tried = Beam(width, beam.bits_per_word)
            log_weight = inside_outside(plan, weights, own_words, tried, counts, own_counts)
            log_likelihoods[pair] = log_weight + log_scale
            if log_weight > -np.inf or width == 0:
                break
    return log_likelihoods


@kernel
def _plan(forest: Forest, tree: int, leaves: int, clones: bool) -> Plan:
    """The model's story as charts. The weights are those of order, insertion and makeclone."""
    first, last = forest.node_starts[tree], forest.node_starts[tree + 1]
    first_insertion = forest.order_starts[-1]
    first_clone = first_insertion + _INSERTIONS * len(forest.labels)
    orders = forest.order_starts[forest.group_starts[first] : forest.group_starts[last] + 1]
    room = 2 * (orders[-1] - orders[0] + _INSERTIONS * (last - first)) + 4
    kinds, term_starts = np.full(room, PARTIAL), np.zeros(room + 1, np.int64)
    terms = np.empty((room, 3), np.int64)
    filled = np.array([NULL_WORD + 1, 0])  # charts, terms

    def add_term(left: int, right: int, weight: int) -> None:
        terms[filled[1], 0], terms[filled[1], 1], terms[filled[1], 2] = left, right, weight
        filled[1] += 1

    def finish_chart(kind: int) -> int:
        chart = filled[0]
        kinds[chart], term_starts[chart + 1], filled[0] = kind, filled[1], chart + 1
        return int(chart)

    first_leaf = filled[0]
    for word in range(leaves):
        finish_chart(word)
    subtrees = np.empty(last - first, np.int64)
    any_clone = -1
    for with_clones in range(1 + clones):
        if with_clones:
            for node in range(last - first):
                add_term(subtrees[node], NOTHING, first_clone + first + node)
            any_clone = finish_chart(CLONES)
        for node in range(last - first):
            content = first_leaf + node
            if node >= leaves:
                group = forest.group_starts[first + node]
                children = members_of(forest, group)
                before_first = filled[0] - 1
                for placed in range(1, 1 << len(children)):
                    for final in range(len(children)):
                        if placed >> final & 1:
                            earlier = placed ^ 1 << final
                            weight = forest.order_starts[group] + earlier * len(children) + final
                            left = before_first + earlier if earlier else NOTHING
                            add_term(left, subtrees[children[final]], weight)
                    content = finish_chart(PARTIAL)
            insertion = first_insertion + _INSERTIONS * (first + node)
            add_term(content, NOTHING, insertion + NO_INSERTION)
            add_term(NULL_WORD, content, insertion + WORD_LEFT)
            add_term(content, NULL_WORD, insertion + WORD_RIGHT)
            if with_clones:
                add_term(any_clone, content, insertion + CLONE_LEFT)
                add_term(content, any_clone, insertion + CLONE_RIGHT)
            subtrees[node] = finish_chart(SUBTREE)
    return Plan(kinds[: filled[0]], term_starts[: filled[0] + 1], terms[: filled[1]])
