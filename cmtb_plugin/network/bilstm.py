"""A BiLSTM on PyTorch's fused kernels."""

from typing import Any

import torch

from cmtb_plugin.network.dropout import drop_dimensions


class FusedBiLstm(torch.nn.Module):
    """The CPU kernels take padded batches only, and padding must not reach a backward pass.

    So that direction is a second LSTM, which reads each sentence reversed within its own length.
    """

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self._input_size, self._hidden_size = input_size, hidden_size
        sizes = [input_size] + [2 * hidden_size] * (num_layers - 1)
        self.forward_layers, self.backward_layers = (
            torch.nn.ModuleList(_lstm(size, hidden_size) for size in sizes) for _ in range(2)
        )
        self._dropout = dropout

    @classmethod
    def like(cls, stacked: Any) -> "FusedBiLstm":
        """With the weights of an AllenNLP `StackedBidirectionalLstm` that has no highway."""
        fused = cls(stacked.input_size, stacked.hidden_size, stacked.num_layers)
        own = zip(fused.forward_layers, fused.backward_layers, strict=True)
        for lstms, layers in zip(own, stacked.lstm_layers, strict=True):
            for lstm, layer in zip(lstms, layers, strict=True):
                inputs, states = layer.cell.input_linearity, layer.cell.state_linearity
                weights = {"weight_ih_l0": inputs.weight, "weight_hh_l0": states.weight}
                biases = {"bias_ih_l0": torch.zeros_like(states.bias), "bias_hh_l0": states.bias}
                lstm.load_state_dict(weights | biases)
        return fused

    def get_input_dim(self) -> int:
        return self._input_size

    def get_output_dim(self) -> int:
        return 2 * self._hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        sentences, words = mask.shape
        positions = torch.arange(words, device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
        rows = (mirrored.T * sentences + torch.arange(sentences, device=mask.device)).flatten()

        def reverse(states: torch.Tensor) -> torch.Tensor:
            return states.flatten(0, 1).index_select(0, rows).view_as(states)

        states = inputs.transpose(0, 1).contiguous()  # (words, sentences, dimensions)
        layers = zip(self.forward_layers, self.backward_layers, strict=True)
        for depth, (onward, backward) in enumerate(layers):
            if depth:
                states = drop_dimensions(states.transpose(0, 1), self._dropout, self.training)
                states = states.transpose(0, 1)
            states = torch.cat([onward(states)[0], reverse(backward(reverse(states))[0])], dim=2)
        return states.transpose(0, 1)


def _lstm(input_size: int, hidden_size: int) -> torch.nn.LSTM:
    lstm = torch.nn.LSTM(input_size, hidden_size)
    weights = dict(lstm.named_parameters())
    torch.nn.init.xavier_uniform_(weights["weight_ih_l0"])
    torch.nn.init.orthogonal_(weights["weight_hh_l0"])
    return lstm
