"""The inside pass: each chart of a plan is drafted in full, and then cut down to the beam.

With a beam of 0 every span is kept and the result is exact. Otherwise a chart keeps the spans
whose inside weight, times an IBM Model 1 estimate of the words outside, is within the beam of
its best (Zhang and Gildea 2005).
"""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import LinkValues
from cmtb_plugin.alignment.trees.span_charts import (
    CLONES,
    NOTHING,
    NULL_WORD,
    SUBTREE,
    Beam,
    Charts,
    Plan,
)
from cmtb_plugin.compiled import kernel

# A span is credited with what its words would cost elsewhere, but only for a few more words than
# the chart's own. Otherwise a clone of the whole sentence would crowd out every short span.
_SPARE_WORDS = 6.0
_LEAST_SHARE_OUTSIDE = 0.02
_FIRST_CAPACITY = 1 << 14


class _Draft(NamedTuple):
    """The spans of the chart that is being filled, before the beam chooses among them."""

    size: np.ndarray
    """(1,): how many spans there are."""
    spans: np.ndarray
    merits: np.ndarray
    """Of each span: log2 of its weight, with credit for what its words would cost elsewhere."""
    weights: np.ndarray
    """(start, end)"""
    owners: np.ndarray
    """(start, end): the chart that a weight belongs to, so that none needs to be cleared."""
    costs: np.ndarray
    """In bits, of leaving the words before each position to the rest of the tree."""


@kernel
def inside_charts(plan: Plan, weights: np.ndarray, words: LinkValues, beam: Beam) -> Charts:
    count, length = len(plan.kinds), len(words.target_unlinked)
    charts = Charts(
        np.zeros(count + 1, np.int64),
        np.empty((_FIRST_CAPACITY, 3), np.int32),
        np.empty(_FIRST_CAPACITY),
        np.full((count, length + 1), -1, np.int32),
        np.zeros(count),
        np.ones(count),
        np.zeros(count),
    )
    charts.empty[NOTHING] = 1
    claimed = np.zeros((count, length), np.float32)
    chart = NULL_WORD
    while True:
        chart = _fill_charts(plan, weights, words, beam, charts, claimed, chart)
        if chart == count:
            return charts
        charts = Charts(
            charts.item_starts,
            np.concatenate((charts.spans, charts.spans)),
            np.concatenate((charts.inside, charts.inside)),
            charts.first_items,
            charts.empty,
            charts.divisors,
            charts.log_scales,
        )


@kernel
def _fill_charts(
    plan: Plan,
    weights: np.ndarray,
    words: LinkValues,
    beam: Beam,
    charts: Charts,
    claimed: np.ndarray,
    first_chart: int,
) -> int:
    """Fill charts until all are done or the room for items runs out; gives the next to fill.

    `claimed` holds the share of each target word that a chart's own source words explain.
    """
    draft, root = _new_draft(len(words.target_unlinked)), len(plan.kinds) - 1
    for chart in range(first_chart, root + 1):
        kind = plan.kinds[chart]
        if chart == NULL_WORD:
            _draft_single_words(draft, words.target_unlinked)
            empty = 0.0
        elif kind >= 0:
            _draft_single_words(draft, words.linked[kind])
            for position in range(claimed.shape[1]):
                claimed[chart, position] = words.linked[kind, position]
            empty = words.source_unlinked[kind]
        else:
            empty = _draft_terms(draft, chart, plan, weights, charts)
            if kind != CLONES:
                _inherit(chart, plan, charts.log_scales, claimed)
        if charts.item_starts[chart] + np.int64(draft.size[0]) > len(charts.inside):
            return chart
        best_weight, best_merit = _rate_spans(draft, claimed[chart], empty, beam.bits_per_word)
        if kind == SUBTREE and best_weight > 0:
            charts.divisors[chart] = best_weight
            charts.log_scales[chart] += np.log(best_weight)
        keeps_all = chart in (NULL_WORD, root)
        _keep_spans(
            draft, chart, empty, -np.inf if keeps_all else best_merit + np.log2(beam.width), charts
        )
    return root + 1


@kernel
def _new_draft(length: int) -> _Draft:
    most_spans = length * (length + 1) // 2
    return _Draft(
        np.zeros(1, np.uint64),
        np.empty((most_spans, 2), np.uint32),
        np.empty(most_spans),
        np.empty((length + 1, length + 1)),
        np.zeros((length + 1, length + 1), np.int32),
        np.zeros(length + 1),
    )


@kernel
def _draft_single_words(draft: _Draft, weights: np.ndarray) -> None:
    draft.size[0] = len(weights)
    for position in range(len(weights)):
        draft.spans[position, 0], draft.spans[position, 1] = position, position + 1
        draft.weights[position, position + 1] = weights[position]


@kernel
def _draft_terms(
    draft: _Draft, chart: int, plan: Plan, weights: np.ndarray, charts: Charts
) -> float:
    """Sum weight × (left ⊗ right) over the chart's terms. Gives the weight of yielding nothing."""
    spans, inside, item_starts = charts.spans, charts.inside, charts.item_starts
    size, found, sums, owners = draft.size, draft.spans, draft.weights, draft.owners

    # A closure is inlined, and an unsigned index spares the test for a negative one.
    def add(start: int, end: int, weight: float) -> None:
        span = np.uint32(start), np.uint32(end)
        if owners[span] == chart:
            sums[span] += weight
        else:
            owners[span], sums[span] = chart, weight
            found[size[0], 0], found[size[0], 1] = span
            size[0] += np.uint64(1)

    size[0], empty = 0, 0.0
    for term in range(plan.term_starts[chart], plan.term_starts[chart + 1]):
        left, right = plan.terms[term, 0], plan.terms[term, 1]
        weight = weights[plan.terms[term, 2]]
        if plan.kinds[chart] == CLONES:
            weight *= np.exp(charts.log_scales[left])
        else:
            empty += weight * charts.empty[left] * charts.empty[right]
        right_alone, left_alone = weight * charts.empty[left], weight * charts.empty[right]
        if right_alone > 0:
            for item in range(np.uint64(item_starts[right]), np.uint64(item_starts[right + 1])):
                add(spans[item, 0], spans[item, 1], right_alone * inside[item])
        for item in range(np.uint64(item_starts[left]), np.uint64(item_starts[left + 1])):
            start, middle = spans[item, 0], np.uint32(spans[item, 1])
            if left_alone > 0:
                add(start, middle, left_alone * inside[item])  # type: ignore[arg-type]
            following = charts.first_items[right, middle]
            while following >= 0:
                other = np.uint32(following)
                add(start, spans[other, 1], weight * inside[item] * inside[other])
                following = spans[other, 2]
    return empty


@kernel
def _inherit(chart: int, plan: Plan, log_scales: np.ndarray, claimed: np.ndarray) -> None:
    """All terms of a chart cover the same source words, so the first speaks for them all."""
    first = plan.term_starts[chart]
    left, right = plan.terms[first, 0], plan.terms[first, 1]
    log_scales[chart] = log_scales[left] + log_scales[right]
    for position in range(claimed.shape[1]):
        claimed[chart, position] = claimed[left, position] + claimed[right, position]


@kernel
def _rate_spans(
    draft: _Draft, claimed: np.ndarray, empty: float, bits_per_word: float
) -> tuple[float, float]:
    """Set each span's merit. Gives the weight and merit of the best, which may be the empty one."""
    costs = draft.costs
    for position in range(len(claimed)):
        unclaimed = max(1.0 - claimed[position], _LEAST_SHARE_OUTSIDE)
        costs[position + 1] = costs[position] - _log2(unclaimed)
    most_credited = claimed.sum() + _SPARE_WORDS
    best_weight, best_merit = empty, np.log2(empty)
    for index in range(np.int64(draft.size[0])):
        start, end = draft.spans[index, 0], draft.spans[index, 1]
        weight = draft.weights[start, end]
        merit = _log2(weight) + (costs[end] - costs[start])
        merit += bits_per_word * min(end - start, most_credited)
        draft.merits[index] = merit
        if merit > best_merit and weight > 0:
            best_weight, best_merit = weight, merit
    return best_weight, best_merit


@kernel
def _keep_spans(
    draft: _Draft, chart: int, empty: float, least_merit: float, charts: Charts
) -> None:
    """Turn the spans within the beam into the chart's items."""
    factor = 1 / charts.divisors[chart]
    charts.empty[chart] = empty * factor if np.log2(empty) >= least_merit else 0
    item = charts.item_starts[chart]
    for index in range(np.int64(draft.size[0])):
        start, end = draft.spans[index, 0], draft.spans[index, 1]
        if draft.merits[index] >= least_merit and draft.weights[start, end] > 0:
            charts.spans[item, 0], charts.spans[item, 1] = start, end
            charts.spans[item, 2] = charts.first_items[chart, start]
            charts.first_items[chart, start] = item
            charts.inside[item] = draft.weights[start, end] * factor
            item += 1
    charts.item_starts[chart + 1] = item


@kernel
def _log2(value: float) -> float:
    """Within 0.09, from the bits of a positive double. Only the beam depends on it."""
    return np.float64(value).view(np.int64) * 2.0**-52 - 1023
