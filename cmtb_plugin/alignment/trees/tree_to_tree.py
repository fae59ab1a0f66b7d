"""Gildea's (2003) tree-to-tree model, without and with clones.

A source node and a target node are paired by pairing an elementary tree of each: the node alone,
or merged with one child. The source's pooled children are reordered; each is then deleted or
paired with the next of the target's. In the gaps before and after them, target children are
inserted, from null or as clones of any source subtree. Target labels are ignored.

A leaf counts as its own only child, so that it can pair with a phrase. A clone always yields a
smaller target subtree than its host does, so it cannot contain itself. Nothing is pruned.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues, values_of_pair
from cmtb_plugin.alignment.trees.forest import Forest, members_of
from cmtb_plugin.alignment.trees.tree_model import Expectation, TreeAligner, TreeBlock, normalized
from cmtb_plugin.alignment.trees.tree_tables import TreeValues
from cmtb_plugin.compiled import kernel

# A source node's choices: what comes next in a gap, and the sizes of the two elementary trees.
CLOSE_GAP, INSERT, INSERT_CLONE, ONE_TO_ONE, ONE_TO_TWO, TWO_TO_ONE, TWO_TO_TWO = range(7)


@dataclass(kw_only=True)
class TreeToTree(TreeAligner):
    name: ClassVar[str] = "tree-to-tree"
    needs_target_trees: ClassVar[bool] = True

    def _initial_choices(self) -> list[list[float]]:
        clone = 0.05 if self.clones else 0.0
        return [[0.9 - clone, 0.1, clone], [0.7, 0.1, 0.1, 0.1]]

    def _inside_outside(self, trees: TreeBlock, words: LinkValues, tree: TreeValues) -> Expectation:
        if not self.clones:
            tree = tree._replace(clone=np.zeros_like(tree.clone))
        counts = TreeValues(*map(np.zeros_like, tree))
        word_counts = LinkValues(*map(np.zeros_like, words))
        forests = trees.source, trees.target
        log_likelihoods = _expect(trees.block, *forests, tree, words, counts, word_counts)
        return Expectation(word_counts, counts, log_likelihoods)


@dataclass(kw_only=True)
class TreeToTreeClone(TreeToTree):
    name: ClassVar[str] = "tree-to-tree-clone"
    clones: ClassVar[bool] = True


class _Trees(NamedTuple):
    """One pair of trees within their forests."""

    source: Forest
    target: Forest
    first_source: int
    first_target: int
    source_leaves: int
    target_leaves: int


class _Chart(NamedTuple):
    """Inside weights, or their gradients."""

    paired: np.ndarray
    """(target nodes, source nodes)"""
    deleted: np.ndarray
    inserted: np.ndarray
    cloned: np.ndarray


@kernel
def _expect(
    block: Block,
    source: Forest,
    target: Forest,
    weights: TreeValues,
    words: LinkValues,
    counts: TreeValues,
    word_counts: LinkValues,
) -> np.ndarray:
    log_likelihoods = np.full(len(block.cell_starts) - 1, -np.inf)
    for pair in range(len(log_likelihoods)):
        own_words, log_scale = normalized(values_of_pair(block, words, pair))
        n, m = own_words.linked.shape
        trees = _Trees(source, target, source.node_starts[pair], target.node_starts[pair], n, m)
        sources = source.node_starts[pair + 1] - trees.first_source
        targets = target.node_starts[pair + 1] - trees.first_target
        inside, outside = _new_chart(sources, targets), _new_chart(sources, targets)
        divisors = np.ones(targets)
        _inside(trees, weights, own_words, inside, divisors, outside, counts)
        if inside.paired[-1, -1] > 1e-300:
            log_likelihoods[pair] = (
                np.log(inside.paired[-1, -1]) + np.log(divisors).sum() + log_scale
            )
            own_counts = values_of_pair(block, word_counts, pair)
            _outside(trees, weights, inside, divisors, outside, counts, own_counts)
    return log_likelihoods


@kernel
def _new_chart(sources: int, targets: int) -> _Chart:
    paired = np.zeros((targets, sources))
    return _Chart(paired, np.zeros(sources), np.zeros(targets), np.zeros(targets))


@kernel
def _children(forest: Forest, node: int) -> np.ndarray:
    return members_of(forest, forest.group_starts[node])


@kernel
def _inside(
    trees: _Trees,
    weights: TreeValues,
    words: LinkValues,
    inside: _Chart,
    divisors: np.ndarray,
    outside: _Chart,
    counts: TreeValues,
) -> None:
    """Each target phrase's weights are divided by their largest, against underflow."""
    targets, sources = inside.paired.shape
    inside.deleted[: trees.source_leaves] = words.source_unlinked
    for a in range(trees.source_leaves, sources):
        inside.deleted[a] = inside.deleted[_children(trees.source, trees.first_source + a)].prod()
    inside.inserted[: trees.target_leaves] = words.target_unlinked
    for b in range(targets):
        for a in range(sources):
            if a < trees.source_leaves and b < trees.target_leaves:
                inside.paired[b, a] = words.linked[a, b]
            else:
                inside.paired[b, a] = _pair(
                    trees, a, b, weights, inside, divisors, 0.0, outside, counts
                )
        if b >= trees.target_leaves:
            inserted = inside.inserted[_children(trees.target, trees.first_target + b)].prod()
            divisors[b] = max(inside.paired[b].max(), inserted, 1e-300)
            inside.inserted[b] = inserted / divisors[b]
            inside.paired[b] /= divisors[b]
        for a in range(sources):
            inside.cloned[b] += weights.clone[trees.first_source + a] * inside.paired[b, a]


@kernel
def _outside(
    trees: _Trees,
    weights: TreeValues,
    inside: _Chart,
    divisors: np.ndarray,
    outside: _Chart,
    counts: TreeValues,
    word_counts: LinkValues,
) -> None:
    targets, sources = inside.paired.shape
    outside.paired[-1, -1] = 1 / inside.paired[-1, -1]
    for b in range(targets - 1, -1, -1):
        for a in range(sources - 1, -1, -1):
            as_clone = outside.cloned[b] * weights.clone[trees.first_source + a]
            counts.clone[trees.first_source + a] += as_clone * inside.paired[b, a]
            gradient = outside.paired[b, a] + as_clone
            if a < trees.source_leaves and b < trees.target_leaves:
                word_counts.linked[a, b] = gradient * inside.paired[b, a]
            elif gradient > 0:
                _pair(
                    trees, a, b, weights, inside, divisors, gradient / divisors[b], outside, counts
                )
    deletions, insertions = outside.deleted * inside.deleted, outside.inserted * inside.inserted
    _pass_to_leaves(trees.source, trees.first_source, deletions, word_counts.source_unlinked)
    _pass_to_leaves(trees.target, trees.first_target, insertions, word_counts.target_unlinked)


@kernel
def _pass_to_leaves(forest: Forest, first: int, counts: np.ndarray, leaves: np.ndarray) -> None:
    """What happens to a whole subtree happens to each of its words."""
    for node in range(len(counts) - 1, len(leaves) - 1, -1):
        for child in _children(forest, first + node):
            counts[child] += counts[node]
    for leaf in range(len(leaves)):
        leaves[leaf] = counts[leaf]


@kernel
def _pair(
    trees: _Trees,
    a: int,
    b: int,
    weights: TreeValues,
    inside: _Chart,
    divisors: np.ndarray,
    gradient: float,
    outside: _Chart,
    counts: TreeValues,
) -> float:
    """The weight of pairing nodes a and b. A `gradient` above 0 is also passed on below."""
    source, target = trees.source, trees.target
    node, other = trees.first_source + a, trees.first_target + b
    first_group, source_merges = source.group_starts[node], _merges(source, node)
    first_other, target_merges = target.group_starts[other], _merges(target, other)
    total = 0.0
    for group in range(first_group, first_group + 1 + source_merges):
        orders = slice(source.order_starts[group], source.order_starts[group + 1])
        for other_group in range(first_other, first_other + 1 + target_merges):
            shape, share = ONE_TO_ONE, 1.0
            if group != first_group:
                shape, share = TWO_TO_ONE, 1 / source_merges
            if other_group != first_other:
                # A merged child is passed over, and so is its rescaling.
                shape += ONE_TO_TWO - ONE_TO_ONE
                share /= target_merges * divisors[target.merged_children[other_group]]
            weight = weights.choices[node, shape] * share
            matched = _match_children(
                members_of(source, group), members_of(target, other_group),
                b >= trees.target_leaves,
                weights.order[orders], weights.choices[node], inside,
                gradient * weight, outside, counts.order[orders], counts.choices[node],
            )  # fmt: skip
            total += weight * matched
            counts.choices[node, shape] += gradient * weight * matched
    return total


@kernel
def _merges(forest: Forest, node: int) -> int:
    return int(forest.group_starts[node + 1] - forest.group_starts[node] - 1)


@kernel
def _match_children(
    sources: np.ndarray,
    targets: np.ndarray,
    may_insert: bool,
    order: np.ndarray,
    choices: np.ndarray,
    inside: _Chart,
    gradient: float,
    outside: _Chart,
    order_counts: np.ndarray,
    choice_counts: np.ndarray,
) -> float:
    """Sum over all ways from the source children to the target children.

    A state is the set of source children placed, and the number of target children produced.
    """
    k, last = len(sources), len(targets)
    paired, deleted = inside.paired, inside.deleted
    close = choices[CLOSE_GAP]
    as_null, as_clone = choices[INSERT] * may_insert, choices[INSERT_CLONE] * may_insert
    table = np.zeros((2, 1 << k, last + 1))
    ahead, behind = table[0], table[1]
    ahead[0, 0] = 1
    for placed in range(1 << k):
        for t in range(last):
            insert = as_null * inside.inserted[targets[t]] + as_clone * inside.cloned[targets[t]]
            ahead[placed, t + 1] += ahead[placed, t] * insert
        for child in range(k):
            if not placed >> child & 1:
                step, a, after = (
                    close * order[placed * k + child],
                    sources[child],
                    placed | 1 << child,
                )
                for t in range(last):
                    here = ahead[placed, t] * step
                    ahead[after, t] += here * deleted[a]
                    ahead[after, t + 1] += here * paired[targets[t], a]
                ahead[after, last] += ahead[placed, last] * step * deleted[a]
    total = ahead[-1, last] * close
    if gradient == 0:
        return total

    behind[-1, last] = gradient * close
    choice_counts[CLOSE_GAP] += gradient * total * (k + 1)
    for placed in range((1 << k) - 1, -1, -1):
        for child in range(k):
            if not placed >> child & 1:
                step, a, after = (
                    close * order[placed * k + child],
                    sources[child],
                    placed | 1 << child,
                )
                for t in range(last + 1):
                    here = ahead[placed, t] * step
                    onward = behind[after, t] * deleted[a]
                    outside.deleted[a] += here * behind[after, t]
                    if t < last:
                        onward += behind[after, t + 1] * paired[targets[t], a]
                        outside.paired[targets[t], a] += here * behind[after, t + 1]
                    behind[placed, t] += onward * step
                    order_counts[placed * k + child] += here * onward
        for t in range(last - 1, -1, -1):
            b, through = targets[t], ahead[placed, t] * behind[placed, t + 1]
            null, clone = as_null * inside.inserted[b], as_clone * inside.cloned[b]
            behind[placed, t] += behind[placed, t + 1] * (null + clone)
            outside.inserted[b] += through * as_null
            outside.cloned[b] += through * as_clone
            choice_counts[INSERT] += through * null
            choice_counts[INSERT_CLONE] += through * clone
    return total
