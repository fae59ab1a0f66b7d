"""A guess at a parser's accuracy, from evidence that needs no gold tree.

docs/benchmarks.md says what these lines were fitted to, and how far off they are.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Estimate(NamedTuple):
    """Of LAS, in per cent."""

    las: float
    lowest: float
    highest: float


LINES = {"glossed_support": (0.3, 94.7), "agreement": (-1.5, 102.2)}
"""The start and the slope, by the evidence that each takes. The first that a model has counts."""
HALF_RANGE = 10
USELESS = 20
"""Hanging every word on a neighbour, with the label that its tag suggests, comes near this."""


def estimated_las(evidence: Mapping[str, float]) -> Estimate | None:
    """None for a model that no translation or gloss has taught: its own confidence misleads."""
    for name, (start, slope) in LINES.items():
        if name in evidence:
            las = start + slope * evidence[name]
            bounds = las, las - HALF_RANGE, las + HALF_RANGE
            return Estimate(*(min(max(own, 0), 100) for own in bounds))
    return None
