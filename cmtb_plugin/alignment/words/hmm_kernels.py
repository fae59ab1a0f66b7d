"""Posteriors of IBM Model 1 and of the HMM, in both directions, for a block of pairs."""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues, values_of_pair
from cmtb_plugin.compiled import kernel

MAX_JUMP = 12
"""Longer jumps share one weight for each direction."""

_ZERO, _ONE = np.float32(0), np.float32(1)
_TINY = np.float32(1e-20)
# A state this unlikely cannot win back through any jump, and would only breed denormals.
_NEGLIGIBLE_STATE = np.float32(1e-6)


class Jumps(NamedTuple):
    """One direction's jumps, by the class of the word that they leave."""

    classes: np.ndarray
    """Of each word of the block. Class 0 is the start of the sentence."""
    weights: np.ndarray
    """(classes, 2 × MAX_JUMP + 1)"""
    counts: np.ndarray
    """(2, classes, 2 × MAX_JUMP + 1): how often a jump was taken, and how often it was on offer."""


@kernel
def model1_posteriors(
    block: Block, weights: LinkValues, null: float
) -> tuple[np.ndarray, np.ndarray]:
    forward, reverse = np.empty_like(weights.linked), np.empty_like(weights.linked)
    odds = np.float32(null / (1 - null))
    column_totals = np.empty(len(block.target), np.float32)
    for pair in range(len(block.cell_starts) - 1):
        linked, source_null, target_null = values_of_pair(block, weights, pair)
        n, m = linked.shape
        for j in range(m):
            column_totals[j] = target_null[j] * odds * np.float32(n) + _TINY
        for i in range(n):
            for j in range(m):
                column_totals[j] += linked[i, j]
        for i in range(n):
            row_total = source_null[i] * odds * np.float32(m) + _TINY
            for j in range(m):
                row_total += linked[i, j]
            row = np.uint64(block.cell_starts[pair] + i * m)
            for j in range(m):
                forward[row + np.uint64(j)] = linked[i, j] / column_totals[j]
                reverse[row + np.uint64(j)] = linked[i, j] / row_total
    return forward, reverse


@kernel
def hmm_posteriors(
    block: Block, weights: LinkValues, null: float, over_source: Jumps, over_target: Jumps
) -> tuple[np.ndarray, np.ndarray]:
    forward, reverse = weights.linked.copy(), weights.linked.copy()
    for pair in range(len(block.cell_starts) - 1):
        linked, source_null, target_null = values_of_pair(block, weights, pair)
        n, m = linked.shape
        start, end = block.cell_starts[pair], block.cell_starts[pair + 1]
        by_target = np.ascontiguousarray(linked.T)
        forward_backward(by_target, target_null, null, over_source, block.source_starts[pair])
        for i in range(n):
            for j in range(m):
                forward[start + i * m + j] = by_target[j, i]
        by_source = reverse[start:end].reshape((n, m))
        forward_backward(by_source, source_null, null, over_target, block.target_starts[pair])
    return forward, reverse


@kernel
def forward_backward(
    emissions: np.ndarray, null_emissions: np.ndarray, null: float, jumps: Jumps, first_word: int
) -> None:
    """Turn `emissions`, (steps, words), into posteriors, and count the jumps.

    State 0 is the start and state k + 1 is word k. Null keeps the state, as in Och and Ney
    (2003). The last jump goes to the place after the last word.
    """
    steps, words = emissions.shape
    states = words + 1
    odds = np.float32(null / (1 - null))
    transitions = np.empty((states, states), np.float32)  # (from a state, to a word or the end)
    inverse_totals = np.empty(states, np.float32)
    for state in range(states):
        word_class = jumps.classes[first_word + state - 1] if state else 0
        total = _ZERO
        for word in range(states):
            transitions[state, word] = jumps.weights[word_class, _bucket(state, word)]
            total += transitions[state, word]
        inverse_totals[state] = _ONE / total
        for word in range(states):
            transitions[state, word] *= inverse_totals[state]

    mass = np.zeros((steps + 1, states), np.float32)
    arrivals = np.zeros((steps, states), np.float32)
    scales = np.empty(steps, np.float32)
    mass[0, 0] = 1
    for step in range(steps):
        for state in range(states):
            here = mass[step, state]
            if here > 0:
                for word in range(states):
                    arrivals[step, word] += here * transitions[state, word]
        stay = odds * null_emissions[step] + _TINY
        total = stay
        for word in range(words):
            total += arrivals[step, word] * emissions[step, word]
        scales[step] = scale = _ONE / total
        start = mass[step, 0] * stay * scale
        mass[step + 1, 0] = start if start > _NEGLIGIBLE_STATE else _ZERO
        for word in range(words):
            here = arrivals[step, word] * emissions[step, word] + mass[step, word + 1] * stay
            here *= scale
            mass[step + 1, word + 1] = here if here > _NEGLIGIBLE_STATE else _ZERO

    flow = np.zeros((states, states), np.float32)
    future = np.zeros(states, np.float32)
    onward = np.zeros(states, np.float32)
    total = _ZERO
    for state in range(states):
        total += mass[steps, state] * transitions[state, words]
    for state in range(states):
        if mass[steps, state] > 0:
            future[state] = transitions[state, words] / total
            flow[state, words] = mass[steps, state] / total
    for step in range(steps - 1, -1, -1):
        for word in range(words):
            onward[word] = emissions[step, word] * future[word + 1] * scales[step]
            emissions[step, word] = arrivals[step, word] * onward[word]
        stay = (odds * null_emissions[step] + _TINY) * scales[step]
        for state in range(states):
            here = mass[step, state]
            total = _ZERO
            if here > 0:
                total = future[state] * stay
                for word in range(states):
                    total += transitions[state, word] * onward[word]
                    flow[state, word] += here * onward[word]
            future[state] = total

    for state in range(states):
        word_class = jumps.classes[first_word + state - 1] if state else 0
        departures = _ZERO
        for word in range(states):
            flow[state, word] *= transitions[state, word]
            departures += flow[state, word]
        offered = departures * inverse_totals[state]
        for word in range(states):
            jumps.counts[0, word_class, _bucket(state, word)] += flow[state, word]
            jumps.counts[1, word_class, _bucket(state, word)] += offered


@kernel
def agreed_counts(block: Block, forward: np.ndarray, reverse: np.ndarray, soft: bool) -> LinkValues:
    """Count a link by the product of its two posteriors (Liang et al. 2006), or by its root."""
    linked = forward * reverse
    if soft:
        linked = np.sqrt(linked)
    counts = LinkValues(
        linked, np.empty(len(block.source), np.float32), np.ones(len(block.target), np.float32)
    )
    for pair in range(len(block.cell_starts) - 1):
        cells, source_unlinked, target_unlinked = values_of_pair(block, counts, pair)
        for i in range(cells.shape[0]):
            total = _ZERO
            for j in range(cells.shape[1]):
                total += cells[i, j]
                target_unlinked[j] = max(target_unlinked[j] - cells[i, j], _ZERO)
            source_unlinked[i] = max(_ONE - total, _ZERO)
    return counts


@kernel
def _bucket(state: int, word: int) -> np.uint64:
    return np.uint64(min(max(word + 1 - state, -MAX_JUMP), MAX_JUMP) + MAX_JUMP)
