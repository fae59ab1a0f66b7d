"""The vote of a tree model, the head model and the HMM's two directions.

Alone, a tree model is sure of nearly every link, its wrong ones too. It errs in other places than
the HMM does, so their mean is better than either.
"""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues
from cmtb_plugin.alignment.trees.head_kernels import Arcs, head_posteriors
from cmtb_plugin.alignment.words.hmm import HmmOnGrid
from cmtb_plugin.alignment.words.hmm_kernels import agreed_counts

_FLOOR = 0.01
_GUIDE_OF_HEADS = 0.3
_GUIDE_OF_HMM = 1.0


class Vote(NamedTuple):
    forward: np.ndarray
    reverse: np.ndarray
    jump_counts: np.ndarray
    """Of the head model."""


def vote(
    block: Block,
    arcs: Arcs,
    by_tree: np.ndarray,
    hmm: HmmOnGrid,
    weights: LinkValues,
    jumps: np.ndarray,
    null: float,
) -> Vote:
    """Each model is guided by those before it: the tree model, the head model, then the HMM."""
    jump_counts = np.zeros((2, *jumps.shape))
    for_heads = guided(weights, _with_null(block, by_tree), _GUIDE_OF_HEADS)
    by_heads = head_posteriors(block, arcs, for_heads, null, jumps, jump_counts)
    for_hmm = guided(weights, _with_null(block, (by_tree + by_heads) / 2), _GUIDE_OF_HMM)
    forward, reverse, _ = hmm.posteriors(block, for_hmm)
    return Vote((by_tree + forward) / 2, (by_heads + reverse) / 2, jump_counts)


def guided(weights: LinkValues, guide: LinkValues, power: float) -> LinkValues:
    """Weights times another model's posteriors, none of which can rule a link out."""
    parts = zip(weights, guide, strict=True)
    return LinkValues(*(weight * (posterior + _FLOOR) ** power for weight, posterior in parts))


def _with_null(block: Block, linked: np.ndarray) -> LinkValues:
    return agreed_counts(block, linked, linked, True)
