"""Expected counts from the charts of a plan: the inside pass, and the outside pass back down."""

import numpy as np

from cmtb_plugin.alignment.grid import LinkValues
from cmtb_plugin.alignment.trees.inside_pass import inside_charts
from cmtb_plugin.alignment.trees.span_charts import CLONES, NOTHING, NULL_WORD, Beam, Charts, Plan
from cmtb_plugin.compiled import kernel


@kernel
def inside_outside(
    plan: Plan,
    weights: np.ndarray,
    words: LinkValues,
    beam: Beam,
    counts: np.ndarray,
    word_counts: LinkValues,
) -> float:
    """Add expected counts, and give the log weight with which the last chart yields the target.

    Each target word's weights must sum to about 1. With no derivation, nothing is added.
    """
    charts = inside_charts(plan, weights, words, beam)
    root, length = len(plan.kinds) - 1, len(words.target_unlinked)
    for item in range(charts.item_starts[root], charts.item_starts[root + 1]):
        if charts.spans[item, 1] - charts.spans[item, 0] == length:
            if not 1e-300 < charts.inside[item] < 1e300:
                break
            _outside(plan, weights, charts, item, counts, word_counts)
            return np.log(charts.inside[item]) + charts.log_scales[root]
    return -np.inf


@kernel
def _outside(
    plan: Plan,
    weights: np.ndarray,
    charts: Charts,
    whole: int,
    counts: np.ndarray,
    word_counts: LinkValues,
) -> None:
    """Differentiate the inside pass: an expected count is a weight times its gradient."""
    item_starts, spans, inside, first_items, empty, divisors, log_scales = charts
    positions = first_items.shape[1]
    outside, empty_outside = np.zeros(item_starts[-1]), np.zeros(len(empty))
    outside[whole] = 1 / inside[whole]
    above = np.zeros((positions, positions))
    for chart in range(len(plan.kinds) - 1, NOTHING, -1):
        kind, items = plan.kinds[chart], range(item_starts[chart], item_starts[chart + 1])
        above_empty = empty_outside[chart] / divisors[chart] if empty[chart] > 0 else 0.0
        if chart == NULL_WORD:
            for item in items:
                word_counts.target_unlinked[spans[item, 0]] += outside[item] * inside[item]
            continue
        if kind >= 0:
            word_counts.source_unlinked[kind] += above_empty * empty[chart]
            for item in items:
                word_counts.linked[kind, spans[item, 0]] += outside[item] * inside[item]
            continue
        for item in items:
            above[spans[item, 0], spans[item, 1]] = outside[item] / divisors[chart]
        for term in range(plan.term_starts[chart], plan.term_starts[chart + 1]):
            left, right = plan.terms[term, 0], plan.terms[term, 1]
            weight = weights[plan.terms[term, 2]]
            if kind == CLONES:
                weight *= np.exp(log_scales[left])
            left_empty, right_empty = empty[left], empty[right]
            to_left_empty, to_right_empty = above_empty * right_empty, above_empty * left_empty
            if left_empty > 0:
                for item in range(np.uint64(item_starts[right]), np.uint64(item_starts[right + 1])):
                    gradient = above[np.uint32(spans[item, 0]), np.uint32(spans[item, 1])]
                    outside[item] += gradient * weight * left_empty
                    to_left_empty += gradient * inside[item]
            total = to_left_empty * left_empty
            for item in range(np.uint64(item_starts[left]), np.uint64(item_starts[left + 1])):
                start, end = np.uint32(spans[item, 0]), np.uint32(spans[item, 1])
                to_item = above[start, end] * right_empty
                to_right_empty += above[start, end] * inside[item]
                following = first_items[right, end]
                while following >= 0:
                    other = np.uint32(following)
                    gradient = above[start, np.uint32(spans[other, 1])]
                    to_item += gradient * inside[other]
                    outside[other] += gradient * weight * inside[item]
                    following = spans[other, 2]
                outside[item] += to_item * weight
                total += to_item * inside[item]
            empty_outside[left] += to_left_empty * weight
            empty_outside[right] += to_right_empty * weight
            counts[plan.terms[term, 2]] += total * weight
        for item in items:
            above[spans[item, 0], spans[item, 1]] = 0
