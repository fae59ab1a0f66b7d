"""The best single-rooted tree: Chu-Liu-Edmonds in quadratic time, without recursion."""

import numpy as np

from cmtb_plugin.compiled import kernel

_UNSEEN, _ON_PATH, _DONE, _CONTRACTED = range(4)


@kernel
def decode_batch(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Heads, (sentences, words), from scores, (sentences, words, 1 + words) with the root first."""
    heads = np.zeros(scores.shape[:2], np.int64)
    for sentence, length in enumerate(lengths):
        heads[sentence, :length] = best_tree(scores[sentence, :length, : length + 1])
    return heads


@kernel
def best_tree(scores: np.ndarray) -> np.ndarray:
    """Each word's head. Scores must be finite; a word's score for itself is ignored.

    Making every root arc worse than any tree's loss leaves exactly one (Stanojević and Cohen 2021).
    """
    size = len(scores) + 1
    weights = np.zeros((size, size))
    lowest = highest = scores[0, 0]
    for word in range(1, size):
        for head in range(size):
            weights[word, head] = score = scores[word - 1, head]
            if head != word:
                lowest, highest = min(lowest, score), max(highest, score)
    weights[:, 0] -= 1 + size * (highest - lowest)
    entering, parents = _contract(weights)

    heads = np.zeros(size, np.int64)
    overridden = np.zeros(len(entering), np.bool_)
    for node in range(len(entering) - 1, 0, -1):
        if not overridden[node]:
            inner, heads[entering[node] // size] = divmod(entering[node], size)
            while inner != node:
                overridden[inner], inner = True, parents[inner]
    return heads[1:]


@kernel
def _contract(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Follow best heads, merging each cycle into a new node that takes the row of one member.

    Gives each node's best entering arc, as word × size + head, and the cycle that it is part of.
    """
    size = len(weights)
    arcs = np.arange(size * size).reshape((size, size))
    entering, parents = np.zeros(2 * size, np.int64), np.zeros(2 * size, np.int64)
    nodes, node_count = np.arange(size), size
    states, best = np.full(size, _UNSEEN), np.zeros(size)
    path = np.empty(size, np.int64)
    states[0] = _DONE
    for start in range(1, size):
        row, length = start, 0
        while states[row] == _UNSEEN:
            states[row], path[length] = _ON_PATH, row
            length += 1
            head = 0
            for other in range(1, size):
                is_open = other != row and states[other] != _CONTRACTED
                if is_open and weights[row, other] > weights[row, head]:
                    head = other
            entering[nodes[row]], best[row] = arcs[row, head], weights[row, head]
            if states[head] == _ON_PATH:
                weights[head] -= best[head]
                while path[length - 1] != head:
                    length -= 1
                    member = path[length]
                    states[member], parents[nodes[member]] = _CONTRACTED, node_count
                    _merge(weights, arcs, head, member, best[member])
                parents[nodes[head]], nodes[head] = node_count, node_count
                states[head], node_count, length = _UNSEEN, node_count + 1, length - 1
            row = head
        for index in range(length):
            states[path[index]] = _DONE
    return entering[:node_count], parents


@kernel
def _merge(weights: np.ndarray, arcs: np.ndarray, cycle: int, member: int, given_up: float) -> None:
    for other in range(len(weights)):
        if weights[member, other] - given_up > weights[cycle, other]:
            weights[cycle, other] = weights[member, other] - given_up
            arcs[cycle, other] = arcs[member, other]
        if weights[other, member] > weights[other, cycle]:
            weights[other, cycle], arcs[other, cycle] = weights[other, member], arcs[other, member]
