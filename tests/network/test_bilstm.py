import torch
from torch.testing import assert_close

from cmtb_plugin.network.bilstm import FusedBiLstm


def test_the_fused_lstm_equals_pytorch_s_on_each_sentence_alone():
    torch.manual_seed(0)
    fused, plain = FusedBiLstm(3, 4, 2), torch.nn.LSTM(3, 4, 2, bidirectional=True)
    for suffix, layers in (("", fused.forward_layers), ("_reverse", fused.backward_layers)):
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                getattr(plain, f"{name[:-1]}{depth}{suffix}").data = weight.data
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([5, 1, 3])
    outputs = fused(inputs, torch.arange(5) < lengths[:, None])
    for sentence, states, length in zip(inputs, outputs, lengths, strict=True):
        assert_close(states[:length], plain(sentence[:length])[0])
