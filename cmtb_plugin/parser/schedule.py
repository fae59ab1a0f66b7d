"""The paper's learning rate, which falls by steps; AllenNLP's own schedules count epochs."""

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler


@LearningRateScheduler.register("stepwise_decay")
class StepwiseDecay(LearningRateScheduler):
    def __init__(self, optimizer: torch.optim.Optimizer, factor: float, steps: int) -> None:
        super().__init__(optimizer)
        self.factor, self.steps, self.steps_done = factor, steps, 0

    def get_values(self) -> list[float]:
        return [rate * self.factor ** (self.steps_done // self.steps) for rate in self.base_values]

    def step_batch(self, batch_num_total: int | None = None) -> None:
        self.steps_done = self.steps_done + 1 if batch_num_total is None else batch_num_total
        for group, rate in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = rate
