"""A guess at a parser's accuracy, from evidence that needs no gold tree.

docs/benchmarks.md says what these lines were fitted to, and how far off they are.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Line(NamedTuple):
    start: float
    slope: float
    below: float
    above: float
    """How far the range reaches on each side. Unusual conventions only ever lower a score."""


class Estimate(NamedTuple):
    """Of LAS, in per cent."""

    las: float
    lowest: float
    highest: float


LINES = {"glossed_support": Line(-15, 125, 10, 10), "agreement": Line(8, 90, 12, 8)}
"""By the evidence that each takes. The first that a model has counts."""
USELESS = 20
"""Hanging every word on a neighbour, with the label that its tag suggests, comes near this."""


def estimated_las(evidence: Mapping[str, float]) -> Estimate | None:
    """None for a model that no translation or gloss has taught: its own confidence misleads."""
    for name, (start, slope, below, above) in LINES.items():
        if name in evidence:
            las = start + slope * evidence[name]
            return Estimate(*(min(max(own, 0), 100) for own in (las, las - below, las + above)))
    return None
