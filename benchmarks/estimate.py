"""The lines of `cmtb info`'s estimate, fitted to the stored dev scores, and how often they hold.

python -m benchmarks.estimate, after benchmarks.languages and benchmarks.glossed on both splits.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import theilslopes

from benchmarks import glossed, languages
from benchmarks.auto_runs import result
from benchmarks.common import print_table
from cmtb_plugin.parsing.estimate import HALF_RANGE

_RESULTS = {
    "agreement": {code: f"{code}-auto" for code in languages.LANGUAGES},
    "glossed_support": {code: f"glossed-{code}-corpus" for code in glossed.LANGUAGES},
}


class Point(NamedTuple):
    sign: float
    dev: float
    test: float


def point(name: str, sign: str) -> Point:
    dev, test = (result(f"{name}-{split}", None, lambda _: {}) for split in ("dev", "test"))
    return Point(dev["evidence"][sign], dev["LAS"], test["LAS"])


def line(points: list[Point]) -> tuple[float, float]:
    """Its start and slope, by medians, since a treebank with odd conventions is far off."""
    signs, scores, _ = np.array(points).T
    fitted = theilslopes(scores, signs, method="joint")
    return float(fitted.intercept), float(fitted.slope)


def main() -> None:
    lines, rows = [], []
    for sign, names in _RESULTS.items():
        points = {code: point(name, sign) for code, name in names.items()}
        lines.append([sign, *line(list(points.values()))])
        for code, own in points.items():
            start, slope = line([other for name, other in points.items() if name != code])
            guess = start + slope * own.sign
            rows.append([code, guess, own.test, "yes" * (abs(guess - own.test) <= HALF_RANGE)])
    print_table(["Sign", "Start", "Slope"], lines)
    inside = f"Inside: {sum(bool(row[-1]) for row in rows)} of {len(rows)}"
    print_table(["Left out", "Estimate", "Test LAS", inside], rows)


if __name__ == "__main__":
    main()
