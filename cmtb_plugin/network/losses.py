"""What training minimises. A head, label or tag that a tree leaves open adds nothing."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.engine import Inventory

OPEN = -100

_FEATURE_WEIGHT = 0.3
"""A word has several features, whose summed loss would crowd out that of its head."""


class Answers(NamedTuple):
    """One for each word of a batch, or OPEN."""

    heads: torch.Tensor
    labels: torch.Tensor
    tags: torch.Tensor

    @classmethod
    def of(cls, batch: Batch, inventory: Inventory, device: torch.device) -> "Answers":
        def numbered(column: str, choices: list[str]) -> torch.Tensor:
            ids = {name: number for number, name in enumerate(choices) if name != BLANK}
            return torch.tensor([ids.get(x, OPEN) for x in batch.column(column)], device=device)

        heads = torch.tensor([OPEN if h is None else h for h in batch.column("heads")]).to(device)
        labels = numbered("labels", inventory.labels).masked_fill(heads == OPEN, OPEN)
        return cls(heads, labels, numbered("tags", inventory.tags))


def choice_loss(scores: torch.Tensor, answers: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """`scores` is (words, choices)."""
    losses = cross_entropy(scores, answers, ignore_index=OPEN, reduction="none")
    return _mean(losses, weights * (answers != OPEN))


def feature_loss(
    scores: torch.Tensor, batch: Batch, features: list[str], weights: torch.Tensor
) -> torch.Tensor:
    ids = {feature: number for number, feature in enumerate(features)}
    present = np.zeros(scores.shape, np.float32)
    for word, column in enumerate(batch.column("features")):
        if column != BLANK:
            present[word, [ids[item] for item in column.split("|") if item in ids]] = 1
    losses = binary_cross_entropy_with_logits(
        scores, torch.from_numpy(present).to(scores.device), reduction="none"
    )
    return _FEATURE_WEIGHT * _mean(losses.sum(dim=1), weights)


def _mean(losses: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)
