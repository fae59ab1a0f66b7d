import torch
from allennlp.modules.seq2seq_encoders import PytorchSeq2SeqWrapper
from allennlp.modules.stacked_bidirectional_lstm import StackedBidirectionalLstm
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


def test_the_weights_of_allennlps_stacked_lstm_give_the_same_states():
    torch.manual_seed(0)
    stacked = StackedBidirectionalLstm(5, 4, 3, use_highway=False).eval()
    inputs, mask = torch.randn(3, 6, 5), torch.arange(6) < torch.tensor([2, 6, 1])[:, None]
    expected = PytorchSeq2SeqWrapper(stacked)(inputs, mask)
    torch.testing.assert_close(FusedBiLstm.like(stacked)(inputs, mask)[mask], expected[mask])
