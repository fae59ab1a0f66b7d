"""How long and how fast a model learns from the user's trees."""

import math
from dataclasses import dataclass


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

    def share_of_start(self, words: int) -> float:
        return 1 - words / (words + self.worth_of_start)
