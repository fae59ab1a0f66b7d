"""Soft projection: what a source tree and its links say of each word of the translation."""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Tree

_DOUBT = 0.05
"""What an answer weighs that no link supports, beside 1 for one that certain links support."""


class Votes(NamedTuple):
    """Amounts to add to a parser's log probabilities. An answer without support gets 0."""

    arcs: np.ndarray
    """(words, 1 + words): each word's heads, the root first."""
    labels: dict[str, np.ndarray]
    tags: dict[str, np.ndarray]


def projected_votes(tree: Tree, translation: Words, alignment: Alignment, weight: float) -> Votes:
    """An arc is supported as far as its two ends are linked to the two ends of a source arc."""
    # (source words, target words)
    links = alignment.mean if alignment.mean.size else np.zeros((len(tree), len(translation)))
    with_root = np.pad(links, ((1, 0), (1, 0)))
    with_root[0, 0] = 1

    def vote(support: np.ndarray) -> np.ndarray:
        return weight * np.log1p(np.minimum(support, 1) / _DOUBT)

    def by_name(names: Words) -> dict[str, np.ndarray]:
        return {name: vote(links[np.array(names) == name].sum(axis=0)) for name in set(names)}

    arcs = np.einsum("ew,eh->wh", links, with_root[list(tree.heads)])
    return Votes(vote(arcs), by_name(tree.labels), by_name(tree.tags))
