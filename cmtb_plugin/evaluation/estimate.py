"""A guess at a parser's accuracy, from signs that need no gold tree."""

from collections.abc import Mapping


def estimated_las(signs: Mapping[str, float]) -> float | None:
    return 100 * signs["agreement"] if "agreement" in signs else None
