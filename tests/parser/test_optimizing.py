import torch

from cmtb_plugin.parser.optimizing import StepwiseDecay


def test_the_paper_s_learning_rate_falls_by_steps():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule, rates = StepwiseDecay(optimizer, factor=0.5, steps=2), []
    for step in range(1, 6):
        schedule.step_batch(step)
        rates.append(optimizer.param_groups[0]["lr"])
    assert rates == [1, 0.5, 0.5, 0.25, 0.25]
