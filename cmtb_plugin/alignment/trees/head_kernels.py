"""Posteriors of the head model: belief propagation up and down each source tree."""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues, values_of_pair
from cmtb_plugin.alignment.words.hmm_kernels import MAX_JUMP
from cmtb_plugin.compiled import kernel

_TINY = 1e-30


class Arcs(NamedTuple):
    """For each source word of a block. Words count from the first of their own sentence."""

    heads: np.ndarray
    """-1 for the root."""
    classes: np.ndarray
    """The row of jump weights that leads from the head to this word."""
    top_down: np.ndarray
    """The sentence's words, each head before its dependents."""


class _Upward(NamedTuple):
    """Each has a row for each source word. A place is a position in the target."""

    steps: np.ndarray
    """The weight of each distance, from 1 - m to m - 1. The root goes anywhere alike."""
    totals: np.ndarray
    """Of the steps that are open from each place."""
    dependents: np.ndarray
    """The weight of all that is below the word, if it stands at a place."""
    subtree: np.ndarray
    """The weight of the word with all that is below it, if its head stands at a place."""


@kernel
def head_posteriors(
    block: Block, arcs: Arcs, words: LinkValues, null: float, jumps: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """p(f_j | e_i) for each cell. `counts` gains how often each jump was taken and on offer."""
    posteriors = np.empty_like(words.linked)
    for pair in range(len(block.cell_starts) - 1):
        linked, unlinked, _ = values_of_pair(block, words, pair)
        own = slice(block.source_starts[pair], block.source_starts[pair + 1])
        tree = Arcs(arcs.heads[own], arcs.classes[own], arcs.top_down[own])
        cells = posteriors[block.cell_starts[pair] : block.cell_starts[pair + 1]]
        stay = unlinked * (null / (1 - null)) + _TINY
        upward = _upward(tree, linked, stay, jumps)
        _downward(tree, linked, stay, upward, counts, cells.reshape(linked.shape))
    return posteriors


@kernel
def _upward(tree: Arcs, linked: np.ndarray, stay: np.ndarray, jumps: np.ndarray) -> _Upward:
    """A word jumps from its head's place and links there, or else stays there without a link."""
    n, m = linked.shape
    steps, totals = np.ones((n, 2 * m - 1)), np.empty((n, m))
    dependents, subtree = np.ones((n, m)), np.empty((n, m))
    for word in tree.top_down[::-1]:
        head = tree.heads[word]
        if head >= 0:
            for distance in range(1 - m, m):
                steps[word, distance + m - 1] = jumps[tree.classes[word], _bucket(distance)]
        arriving = linked[word] * dependents[word]
        for start in range(m):
            step_to = steps[word, m - 1 - start :]
            total = weight = 0.0
            for end in range(m):
                total += step_to[end]
                weight += step_to[end] * arriving[end]
            totals[word, start] = total
            subtree[word, start] = weight / total + stay[word] * dependents[word, start] + _TINY
        if head >= 0:
            dependents[head] *= subtree[word]
            dependents[head] /= dependents[head].max()
    return _Upward(steps, totals, dependents, subtree)


@kernel
def _downward(
    tree: Arcs,
    linked: np.ndarray,
    stay: np.ndarray,
    upward: _Upward,
    counts: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    n, m = linked.shape
    steps, totals, dependents, subtree = upward
    places = np.empty((n, m))
    for word in tree.top_down:
        head = tree.heads[word]
        head_places = places[head] if head >= 0 else subtree[word] / subtree[word].sum()
        arriving, arrived = linked[word] * dependents[word], np.zeros(m)
        taken, offered = np.zeros(2 * m - 1), np.zeros(2 * m - 1)
        for start in range(m):
            outside = head_places[start] / subtree[word, start]
            places[word, start] = outside * stay[word] * dependents[word, start]
            from_here = slice(m - 1 - start, 2 * m - 1)
            step_to, taken_to, offered_to = (
                steps[word, from_here],
                taken[from_here],
                offered[from_here],
            )
            share, departures = 1 / totals[word, start], 0.0
            for end in range(m):
                flow = outside * share * step_to[end] * arriving[end]
                arrived[end] += flow
                taken_to[end] += flow
                departures += flow
            for end in range(m):
                offered_to[end] += departures * share
        for place in range(m):
            posteriors[word, place] = arrived[place]
            places[word, place] += arrived[place]
        if head >= 0:
            for distance in range(1 - m, m):
                counts[0, tree.classes[word], _bucket(distance)] += taken[distance + m - 1]
                counts[1, tree.classes[word], _bucket(distance)] += offered[distance + m - 1]


@kernel
def _bucket(distance: int) -> int:
    return min(max(distance, -MAX_JUMP), MAX_JUMP) + MAX_JUMP
