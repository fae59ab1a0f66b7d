"""From link probabilities to links."""

import itertools

import numpy as np

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.links import Link
from cmtb_plugin.errors import check_choice

SYMMETRIZATIONS = ("threshold", "forward", "reverse", "intersection", "grow-diag-final-and")

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def to_links(alignment: Alignment, symmetrization: str, threshold: float = 0.5) -> set[Link]:
    check_choice("symmetrization", symmetrization, SYMMETRIZATIONS)
    if symmetrization == "threshold":
        source, target = np.nonzero(alignment.mean > threshold)
        return set(zip(source.tolist(), target.tolist(), strict=True))
    forward = {(i, j) for j, i in _best_links(alignment.forward.T)}
    reverse = _best_links(alignment.reverse)
    if symmetrization == "grow-diag-final-and":
        return grow_diag_final_and(forward, reverse)
    return {"forward": forward, "reverse": reverse, "intersection": forward & reverse}[
        symmetrization
    ]


def grow_diag_final_and(forward: set[Link], reverse: set[Link]) -> set[Link]:
    """Koehn et al. (2005): grow the intersection into the union, where words lack a link."""
    links, union = forward & reverse, forward | reverse
    linked_source, linked_target = {i for i, _ in links}, {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        linked_source.add(i)
        linked_target.add(j)

    size = -1
    while size < len(links):
        size = len(links)
        for (i, j), (down, right) in itertools.product(sorted(links), _NEIGHBOURS):
            i, j = i + down, j + right
            if (i, j) in union and not (i in linked_source and j in linked_target):
                add(i, j)
    for i, j in (*sorted(forward), *sorted(reverse)):
        if i not in linked_source and j not in linked_target:
            add(i, j)
    return links


def _best_links(probabilities: np.ndarray) -> set[Link]:
    """Each row's best column, unless null is better."""
    if not probabilities.size:
        return set()
    rows = np.flatnonzero(probabilities.max(axis=1) > 1 - probabilities.sum(axis=1))
    return set(zip(rows.tolist(), probabilities.argmax(axis=1)[rows].tolist(), strict=True))
