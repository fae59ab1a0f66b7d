"""An optimiser and a schedule that AllenNLP lacks."""

from typing import Any

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer, make_parameter_groups

from cmtb_plugin.parser.model import ENCODER


@Optimizer.register("fused_adam")
class FusedAdam(Optimizer, torch.optim.Adam):
    """Adam in one pass over the weights, where the plain one makes ten.

    `encoder_lr` is the rate of a pretrained encoder's layers, if some of them are not frozen.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: Any = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        encoder_lr: float = 0.0,
    ) -> None:
        groups = list(parameter_groups or ())
        if encoder_lr and any(ENCODER in name for name, _ in model_parameters):
            groups.append(([ENCODER], {"lr": encoder_lr}))
        super().__init__(make_parameter_groups(model_parameters, groups), lr, betas, fused=True)


@LearningRateScheduler.register("stepwise_decay")
class StepwiseDecay(LearningRateScheduler):
    """The paper's learning rate, which falls by steps; AllenNLP's own schedules count epochs."""

    def __init__(self, optimizer: torch.optim.Optimizer, factor: float, steps: int) -> None:
        super().__init__(optimizer)
        self.factor, self.steps, self.steps_done = factor, steps, 0

    def get_values(self) -> list[float]:
        return [rate * self.factor ** (self.steps_done // self.steps) for rate in self.base_values]

    def step_batch(self, batch_num_total: int | None = None) -> None:
        self.steps_done = self.steps_done + 1 if batch_num_total is None else batch_num_total
        for group, rate in zip(self.optimizer.param_groups, self.get_values(), strict=True):
            group["lr"] = rate
