"""Going on from trained weights with a few sentences, without losing what the weights know."""

import inspect
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.progress import progress

_WARM_UP = 0.1
_LARGEST_GRADIENT = 5


@dataclass(frozen=True, kw_only=True)
class Schedule:
    passes: int = 15
    batch_words: int = 150
    fewest_steps: int = 120
    most_steps: int = 3_000
    """A large treebank gets fewer passes, but one at least."""
    rate: float = 2e-3
    spelling_rate: float = 1e-2
    """Each row of the spelling table is met in few steps."""
    worth_of_start: float = 150
    """In words. The old and the new weights are averaged, by this against the words learnt from."""

    def steps(self, words: int) -> int:
        one_pass = words / self.batch_words
        steps = min(max(self.passes * one_pass, self.fewest_steps), self.most_steps)
        return math.ceil(max(steps, one_pass))


def fit(
    network: torch.nn.Module,
    loss_of: Callable[[list[Sentence]], torch.Tensor],
    sentences: Sequence[Sentence],
    schedule: Schedule,
    description: str,
) -> None:
    """Changes the weights that require a gradient. The caller chooses the mode and the seed."""
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    old = {name: weight.detach().clone() for name, weight in weights.items()}
    by_rate: dict[float, list[torch.Tensor]] = {}
    for name, weight in weights.items():
        is_table = name.endswith(("spelling.table.weight", "spelling.weight"))
        by_rate.setdefault(schedule.spelling_rate if is_table else schedule.rate, []).append(weight)
    optimizer = _adam([{"params": own, "lr": rate} for rate, own in by_rate.items()])
    words = sum(map(len, sentences))
    steps = schedule.steps(words)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    batches = _batches(sentences, schedule.batch_words)
    for _ in progress(range(steps), description, "steps", leave=False):
        loss_of(next(batches)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), _LARGEST_GRADIENT)
        optimizer.step()
        optimizer.zero_grad(set_to_none=True)
        rates.step()
    with torch.no_grad():
        for name, weight in weights.items():
            weight.lerp_(old[name], 1 - words / (words + schedule.worth_of_start))


def _adam(groups: list[dict[str, object]]) -> torch.optim.Adam:
    # The PyTorch that AllenNLP pins has no fused kernel.
    if "fused" in inspect.signature(torch.optim.Adam).parameters:
        return torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
    return torch.optim.Adam(groups, betas=(0.9, 0.98))


def _batches(sentences: Sequence[Sentence], words: int) -> Iterator[list[Sentence]]:
    """Without end. Sentences of about one length go together, in new company at each pass."""
    generator = random.Random(torch.initial_seed())
    while True:
        batches: list[list[Sentence]] = [[]]
        for sentence in sorted(sentences, key=lambda s: len(s) * generator.uniform(0.8, 1.2)):
            if sum(map(len, batches[-1])) + len(sentence) / 2 > words and batches[-1]:
                batches.append([])
            batches[-1].append(sentence)
        generator.shuffle(batches)
        yield from batches
