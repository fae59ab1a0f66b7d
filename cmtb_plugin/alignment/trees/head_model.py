"""The head model: each source word links to a target word, at some distance from its head's.

It is an HMM whose chain is the source tree. It supplies what Gildea's models lack: the direction
from source to target, and a cost for moving a word far from its head.
"""

from collections.abc import Callable, Iterable

import numpy as np

from cmtb_plugin.alignment.trees.head_kernels import Arcs
from cmtb_plugin.alignment.words.hmm_kernels import MAX_JUMP
from cmtb_plugin.corpus.brackets import Constituents
from cmtb_plugin.corpus.parallel import Syntax
from cmtb_plugin.corpus.sentence import universal_label

_OFFSETS = np.array([-2, -1, 1, 2])
"""Where a source word stands from its head: further before, just before, just after, further."""
_JUMPS = np.arange(-MAX_JUMP, MAX_JUMP + 1)
_SMOOTHING = 10.0
_SIDE_SMOOTHING = 2.0


def initial_jumps(label_count: int) -> np.ndarray:
    """(labels × offsets, jumps). At first a word is likeliest to keep its offset."""
    weights = 1 / (1 + np.abs(_JUMPS - _OFFSETS[:, None]))
    return np.tile(weights / weights.sum(axis=1, keepdims=True), (label_count, 1))


def estimate_jumps(counts: np.ndarray) -> np.ndarray:
    """How often a jump was taken when it was on offer.

    It is drawn towards the weight for its offset, times its label's liking for it on that side.
    """
    taken, offered = counts.reshape(2, -1, 2, 2, len(_JUMPS))  # (labels, sides, near or far, jumps)
    initial = initial_jumps(1).reshape(taken.shape[1:])
    by_offset = (taken.sum(axis=0) + _SMOOTHING * initial) / (offered.sum(axis=0) + _SMOOTHING)
    seen, foreseen = (part.sum(axis=2, keepdims=True) for part in (taken, offered * by_offset))
    prior = by_offset * (seen + _SIDE_SMOOTHING) / (foreseen + _SIDE_SMOOTHING)
    weights = ((taken + _SMOOTHING * prior) / (offered + _SMOOTHING)).reshape(-1, len(_JUMPS))
    return np.maximum(weights / weights.sum(axis=1, keepdims=True), 1e-5)


def build_arcs(trees: Iterable[Syntax], label_id: Callable[[str], int]) -> Arcs:
    words: list[int] = []
    heads: list[int] = []
    labels: list[int] = []
    top_down: list[int] = []
    for tree in trees:
        own_heads, own_labels, order = _dependencies(tree)
        words += range(len(order))
        heads += own_heads
        labels += map(label_id, own_labels)
        top_down += order
    offsets = np.searchsorted(_OFFSETS, np.clip(np.subtract(words, heads), -2, 2))
    return Arcs(np.array(heads), np.array(labels) * len(_OFFSETS) + offsets, np.array(top_down))


def _dependencies(tree: Syntax) -> tuple[list[int], list[str], list[int]]:
    """Heads, labels and a top-down order. The middle child heads a constituent."""
    if not isinstance(tree, Constituents):
        heads, order = ([number - 1 for number in part] for part in (tree.heads, tree.top_down()))
        return heads, [universal_label(label) for label in tree.labels], order
    length = len(tree.words)
    heads, labels, bottom_up = [-1] * length, list(tree.labels[:length]), []
    word_of = list(range(length))
    for children in tree.children[length:]:
        head = word_of[children[len(children) // 2]]
        word_of.append(head)
        for child in children:
            if (word := word_of[child]) != head:
                heads[word], labels[word] = head, tree.labels[child]
                bottom_up.append(word)
    return heads, labels, [word_of[-1], *reversed(bottom_up)]
