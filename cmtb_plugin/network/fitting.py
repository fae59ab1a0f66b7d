"""Going on from trained weights for some steps, without losing what the weights know."""

import random
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import TypeVar

import torch

from cmtb_plugin.progress import progress

Item = TypeVar("Item", bound=Sized)

_WARM_UP = 0.1
_LARGEST_GRADIENT = 5


def fit(
    network: torch.nn.Module,
    loss_of: Callable[[list[Item]], torch.Tensor],
    sentences: Sequence[Item],
    description: str,
    *,
    steps: int,
    batch_words: int,
    rate: float,
    spelling_rate: float,
    kept: float = 0.0,
) -> None:
    """Changes the weights that require a gradient. The caller chooses the mode and the seed.

    In the end they are averaged with the old ones, which have the share `kept`.
    """
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    old = {name: weight.detach().clone() for name, weight in weights.items() if kept}
    by_rate: dict[float, list[torch.Tensor]] = {}
    for name, weight in weights.items():
        is_table = name.endswith((".table.weight", "spelling.weight"))
        by_rate.setdefault(spelling_rate if is_table else rate, []).append(weight)
    groups = [{"params": own, "lr": rate} for rate, own in by_rate.items()]
    optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    batches = _batches(sentences, batch_words)
    for _ in progress(range(steps), description, "steps", leave=False):
        loss_of(next(batches)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), _LARGEST_GRADIENT)
        optimizer.step()
        optimizer.zero_grad(set_to_none=True)
        rates.step()
    with torch.no_grad():
        for name, before in old.items():
            weights[name].lerp_(before, kept)


def _batches(sentences: Sequence[Item], words: int) -> Iterator[list[Item]]:
    """Without end. Sentences of about one length go together, in new company at each pass."""
    generator = random.Random(torch.initial_seed())
    while True:
        batches: list[list[Item]] = [[]]
        size = 0
        for sentence in sorted(sentences, key=lambda s: len(s) * generator.uniform(0.8, 1.2)):
            if size + len(sentence) / 2 > words and size:
                batches.append([])
                size = 0
            batches[-1].append(sentence)
            size += len(sentence)
        generator.shuffle(batches)
        yield from batches
