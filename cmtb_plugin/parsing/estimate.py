"""A guess at a parser's accuracy, from signs that need no gold tree.

`python -m benchmarks.languages` fits these lines, and says how far off they are.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Line(NamedTuple):
    start: float
    slopes: dict[str, float]
    """By the name of a sign."""


WITH_TRANSLATIONS = Line(8, {"agreement": 90})
BASE_ALONE = Line(-46, {"plain_confidence": 120})
MEAN_ERROR, LARGEST_ERROR = 8, 24
"""In points of LAS, on languages that were left out of the fit."""


def estimated_las(signs: Mapping[str, float]) -> float | None:
    for start, slopes in (WITH_TRANSLATIONS, BASE_ALONE):
        if slopes.keys() <= signs.keys():
            return min(max(start + sum(slopes[name] * signs[name] for name in slopes), 0), 100)
    return None
