import torch

from cmtb_plugin.parser.optimizing import FusedAdam, StepwiseDecay


def test_the_paper_s_learning_rate_falls_by_steps():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule, rates = StepwiseDecay(optimizer, factor=0.5, steps=2), []
    for step in range(1, 6):
        schedule.step_batch(step)
        rates.append(optimizer.param_groups[0]["lr"])
    assert rates == [1, 0.5, 0.5, 0.25, 0.25]


def test_an_encoder_s_unfrozen_layers_have_their_own_rate():
    names = ["text_field_embedder.network.weight", "tagger.weight"]
    weights = [(name, torch.nn.Parameter(torch.zeros(1))) for name in names]
    for own, rates in ((weights, [1e-4, 3e-3]), (weights[1:], [3e-3])):
        optimizer = FusedAdam(own, lr=3e-3, encoder_lr=1e-4)
        assert [group["lr"] for group in optimizer.param_groups if group["params"]] == rates
