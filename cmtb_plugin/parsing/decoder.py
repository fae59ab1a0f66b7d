"""The best single-rooted trees of a whole batch: Chu-Liu-Edmonds in NumPy.

In each sentence the root goes to the node that gains most by it, and every other node takes its
best head among the words. No single-rooted tree scores more, so if that is a tree it is the best.
Otherwise each cycle becomes one node, and the choice is made again (Gabow and Tarjan 1984).
"""

from typing import NamedTuple

import numpy as np


class _Cycles(NamedTuple):
    """Those that one round contracts. A cycle's members stand together, from its start on."""

    members: np.ndarray
    cycle_of: np.ndarray
    starts: np.ndarray
    heads: np.ndarray
    gains: np.ndarray
    """(members, 1 + words): the change in score if a member leaves its cycle for another head."""


def decode_batch(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Heads, (sentences, words), from scores, (sentences, words, 1 + words) with the root first.

    No score may be infinite. Those of padding, and a word's score for itself, are ignored.
    """
    graph = _Graph(scores, lengths)
    rounds = []
    while cycles := graph.cycles():
        graph.contract(cycles)
        rounds.append(cycles)
    heads = graph.heads
    heads[graph.roots()] = 0
    for cycles in reversed(rounds):
        _expand(cycles, heads)
    return heads.reshape(graph.is_word.shape) * graph.is_word


class _Graph:
    """Nodes are numbered as the batch's words. A contracted cycle lives on as its first member."""

    def __init__(self, scores: np.ndarray, lengths: np.ndarray) -> None:
        count, self.width = scores.shape[:2]
        self.is_word = np.arange(self.width) < lengths[:, None]
        self.nodes = np.arange(count * self.width)
        self.firsts = self.nodes - self.nodes % self.width
        self.node_of = self.nodes
        self.heads, self.root_gains = np.empty_like(self.nodes), np.empty(len(self.nodes))
        weights = scores.astype(np.float64, order="C")
        np.copyto(weights[:, :, 1:], -np.inf, where=~self.is_word[:, None])
        self.weights = weights.reshape(len(self.nodes), -1)
        self.weights[self.nodes, self.nodes - self.firsts + 1] = -np.inf
        self._choose_heads(self.nodes, self.weights)
        self.root_gains[~self.is_word.ravel()] = -np.inf

    def roots(self) -> np.ndarray:
        return self.root_gains.reshape(-1, self.width).argmax(axis=1) + self.firsts[:: self.width]

    def cycles(self) -> _Cycles | None:
        above, lowest, roots = self.node_of[self.firsts + self.heads - 1], self.nodes, self.roots()
        above[roots] = roots
        # Each pass doubles the steps taken, until every node has come to the root or to a cycle.
        for _ in range(self.width.bit_length()):
            above, lowest = above[above], np.minimum(lowest, lowest[above])
        in_cycle = np.zeros(len(above), bool)
        in_cycle[above], in_cycle[roots] = True, False
        members = in_cycle.nonzero()[0]
        if not len(members):
            return None
        members = members[lowest[members].argsort(kind="stable")]
        cycle_of, heads = lowest[members], self.heads[members]
        gains = self.weights[members] - self.weights[members, heads, None]
        return _Cycles(members, cycle_of, (members == cycle_of).nonzero()[0], heads, gains)

    def contract(self, cycles: _Cycles) -> None:
        renamed, merged = self.nodes.copy(), cycles.members[cycles.starts]
        renamed[cycles.members] = cycles.cycle_of
        self.node_of = renamed[self.node_of]
        weights = np.maximum.reduceat(cycles.gains, cycles.starts)
        inside = self.node_of.reshape(-1, self.width)[merged // self.width] == merged[:, None]
        weights[:, 1:][inside] = -np.inf
        self.weights[merged], self.root_gains[cycles.members] = weights, -np.inf
        self._choose_heads(merged, weights)

    def _choose_heads(self, nodes: np.ndarray, weights: np.ndarray) -> None:
        self.heads[nodes] = heads = weights[:, 1:].argmax(axis=1) + 1
        self.root_gains[nodes] = weights[:, 0] - self.weights[nodes, heads]


def _expand(cycles: _Cycles, heads: np.ndarray) -> None:
    """A cycle's head goes to the member that gains most by it; the others keep theirs."""
    outer = heads[cycles.cycle_of]
    gains = cycles.gains[np.arange(len(outer)), outer]
    entered = np.lexsort((-gains, cycles.cycle_of))[cycles.starts]
    heads[cycles.members] = cycles.heads
    heads[cycles.members[entered]] = outer[entered]
