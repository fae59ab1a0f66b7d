"""Syntax trees as the tree models see them: nodes, and groups of nodes that are reordered."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import starts_of
from cmtb_plugin.compiled import kernel
from cmtb_plugin.corpus.brackets import Constituents
from cmtb_plugin.corpus.parallel import Syntax
from cmtb_plugin.corpus.sentence import Tree, universal_label

_ABOVE_ROOT = "(top)"
_GROUP = "(group)"
_MOST_PHRASES_OF_ONE_CHILD = 5


class Nodes(NamedTuple):
    """Node i is the leaf of word i. Phrases follow, each after its children; the root is last."""

    labels: list[str]
    children: list[tuple[int, ...]]


class Forest(NamedTuple):
    """The trees of a block. Members of groups count from their own tree's first node."""

    node_starts: np.ndarray
    labels: np.ndarray
    parent_labels: np.ndarray
    group_starts: np.ndarray
    """Of each node. Its first group is its children, or the node itself if it is a leaf."""
    merged_children: np.ndarray
    """Of each group: the child that has given way to its own children there, or -1."""
    member_starts: np.ndarray
    members: np.ndarray
    order_starts: np.ndarray
    """Of each group: where its 2^k × k weights of order start."""


def to_nodes(tree: Syntax, max_fan_out: int) -> Nodes:
    """A head with dependents becomes a phrase of them and its own leaf.

    Wider phrases are grouped outward from the head, which for constituents is the middle child.
    A tall stack of phrases with one child each says nothing of order, so only its foot is kept.
    """
    nodes = Nodes([], [])

    def add_phrase(label: str, children: list[int], head: int) -> int:
        while len(children) > max_fan_out:
            start = min(max(head - max_fan_out // 2, 0), len(children) - max_fan_out)
            inner = slice(start, start + max_fan_out)
            children[inner] = [add_phrase(_GROUP, children[inner], 0)]
            head = start
        nodes.labels.append(label)
        nodes.children.append(tuple(children))
        return len(nodes.labels) - 1

    length = len(tree.words)
    nodes.children.extend([()] * length)
    node_of = list(range(length))
    if isinstance(tree, Constituents):
        nodes.labels.extend(tree.labels[:length])
        stacked = [0] * length
        for label, children in zip(tree.labels[length:], tree.children[length:], strict=True):
            members = [node_of[child] for child in children]
            stacked.append(stacked[children[0]] + 1 if len(children) == 1 else 0)
            if stacked[-1] > _MOST_PHRASES_OF_ONE_CHILD:
                node_of.append(members[0])
            else:
                node_of.append(add_phrase(label, members, len(children) // 2))
        return nodes
    assert isinstance(tree, Tree)
    nodes.labels.extend(map(universal_label, tree.labels))
    dependents = tree.dependents()
    for head in reversed(tree.top_down()):
        if dependents[head]:
            words = sorted([head, *dependents[head]])
            label, nodes.labels[head - 1] = nodes.labels[head - 1], tree.tags[head - 1]
            members = [node_of[word - 1] for word in words]
            node_of[head - 1] = add_phrase(label, members, words.index(head))
    return nodes


def node_labels(trees: Iterable[Syntax | None]) -> list[str]:
    """Every label that the nodes of these trees can have."""
    labels = {_ABOVE_ROOT, _GROUP}
    for tree in trees:
        if isinstance(tree, Tree):
            labels.update(tree.tags, map(universal_label, tree.labels))
        elif tree is not None:
            labels.update(tree.labels)
    return sorted(labels)


def build_forest(
    trees: Sequence[Nodes], label_id: Callable[[str], int], max_pooled: int = 0
) -> Forest:
    """With `max_pooled`, a node also gets a group for each child that it can merge with."""
    labels: list[int] = []
    parent_labels: list[int] = []
    group_counts, merged_children = [], []
    groups: list[tuple[int, ...]] = []
    for tree in trees:
        own = [label_id(label) for label in tree.labels]
        above = [label_id(_ABOVE_ROOT)] * len(own)
        for node, children in enumerate(tree.children):
            count = len(groups)
            groups.append(children or (node,))
            merged_children.append(-1)
            for place, child in enumerate(children):
                above[child] = own[node]
                if 0 < len(tree.children[child]) <= max_pooled - len(children) + 1:
                    groups.append(children[:place] + tree.children[child] + children[place + 1 :])
                    merged_children.append(child)
            group_counts.append(len(groups) - count)
        labels += own
        parent_labels += above
    sizes = np.array([len(group) for group in groups])
    return Forest(
        starts_of([len(tree.labels) for tree in trees]),
        np.array(labels),
        np.array(parent_labels),
        starts_of(group_counts),
        np.array(merged_children),
        starts_of(sizes),
        np.array([member for group in groups for member in group]),
        starts_of(sizes << sizes),
    )


def member_labels(forest: Forest) -> list[tuple[int, ...]]:
    """The labels of each group's members."""
    members_of_tree = np.diff(forest.member_starts[forest.group_starts[forest.node_starts]])
    first_nodes = np.repeat(forest.node_starts[:-1], members_of_tree)
    labels = forest.labels[forest.members + first_nodes].tolist()
    starts = forest.member_starts.tolist()
    return [tuple(labels[start:end]) for start, end in itertools.pairwise(starts)]


@kernel
def members_of(forest: Forest, group: int) -> np.ndarray:
    return forest.members[forest.member_starts[group] : forest.member_starts[group + 1]]
