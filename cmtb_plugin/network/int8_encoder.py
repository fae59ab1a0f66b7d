"""An encoder of BERT's layout as an ONNX graph: no padding, fused layers and 8-bit products.

Each piece's inputs are rounded on a scale of their own, so a parse does not depend on its batch.
"""

from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper

from cmtb_plugin.network import unpadded
from cmtb_plugin.network.graph_builder import ZERO, GraphBuilder, integers, rounded_weights


def runs_in_int8(config: Any) -> bool:
    return unpadded.runs_unpadded(config) and config.hidden_act == "gelu"


def int8_encoder(network: Any, sample: torch.Tensor) -> bytes:
    """From `embedded`, (all pieces, dimensions), and `is_piece`, (windows, pieces), to `encoded`.

    `sample` holds windows of pieces, by which the usual size of each layer's inputs is found.
    """
    graph = _EncoderGraph(_inputs_of_products(network, sample))
    states = graph.with_positions(network.embeddings)
    for layer in network.encoder.layer:
        states = graph.attention(layer.attention, states)
        widened, bias = graph.products(states, layer.intermediate.dense)[0]
        states = graph.output(layer.output, graph.node("BiasGelu", widened, bias), states)
    return graph.finished(states, network.config.hidden_size)


class _EncoderGraph(GraphBuilder):
    """States are (1, all pieces, dimensions), as the fused operators want them."""

    def __init__(self, samples: dict[torch.nn.Module, torch.Tensor]) -> None:
        super().__init__()
        node, self._samples = self.node, samples
        self._mask = node("Cast", "is_piece", to=TensorProto.INT32)
        flat = node("Reshape", self._mask, integers(-1))
        self._to_pieces = node("NonZero", flat)
        places = node("Sub", node("CumSum", flat, np.int64(0)), np.int32(1))
        self._to_windows = node("Reshape", places, node("Shape", "is_piece"))

    def with_positions(self, embeddings: Any) -> str:
        node, first = self.node, getattr(embeddings, "padding_idx", -1) + 1
        positions = node("Mod", self._to_pieces, node("Shape", "is_piece", start=1))
        added = node("Gather", embeddings.position_embeddings.weight[first:], positions)
        embedded = node("Unsqueeze", "embedded", integers(0))
        bias = embeddings.token_type_embeddings.weight[0]
        return self._normalized(embeddings.LayerNorm, embedded, bias, added)

    def attention(self, attention: Any, states: str) -> str:
        node, own = self.node, attention.self
        results, biases = zip(*self.products(states, own.query, own.key, own.value), strict=True)
        in_windows = [
            node("Gather", node("Squeeze", x, integers(0)), self._to_windows) for x in results
        ]
        attended = node(
            "MultiHeadAttention", *in_windows, torch.cat(biases), self._mask,
            num_heads=own.num_attention_heads,
        )  # fmt: skip
        attended = node("Gather", node("Flatten", attended, axis=2), self._to_pieces)
        return self.output(attention.output, attended, states)

    def output(self, output: Any, inputs: str, residual: str) -> str:
        result, bias = self.products(inputs, output.dense, centre=False)[0]
        return self._normalized(output.LayerNorm, result, bias, residual)

    def products(
        self, inputs: str, *layers: torch.nn.Linear, centre: bool = True
    ) -> list[tuple[str, torch.Tensor]]:
        """For each layer its product with `inputs`, and the bias that is still to be added.

        A few dimensions of XLM-R's states are fifty times the rest, which would round to nothing
        beside them. So each is centred and shrunk, and its weights grow instead (SmoothQuant).
        """
        node, sample = self.node, self._samples[layers[0]]
        middle = sample.median(dim=0).values * centre
        reach = (sample - middle).square().mean(dim=0).sqrt()
        strength = torch.cat([layer.weight for layer in layers]).square().mean(dim=0).sqrt()
        shrink = ((reach.clamp(min=reach.median()) + 1e-6) / (strength + 1e-6)).sqrt()
        inputs = node("Mul", node("Sub", inputs, middle) if centre else inputs, 1 / shrink)

        highest, lowest = (node(name, inputs, axes=[2]) for name in ("ReduceMax", "ReduceMin"))
        largest = node("Max", highest, node("Neg", lowest))
        steps = node("Add", node("Div", largest, np.float32(127)), np.float32(1e-12))
        listed = node("Reshape", steps, integers(-1))
        zeros = node("Expand", ZERO, node("Shape", listed))
        rounded = node("QuantizeLinear", inputs, listed, zeros, axis=1)

        def product(layer: torch.nn.Linear) -> tuple[str, torch.Tensor]:
            whole, weight_steps = rounded_weights(layer.weight * shrink)
            # The bias makes up for what rounding does to the mean input.
            usual = sample.mean(dim=0)
            bias = layer.weight @ usual - whole.float() @ ((usual - middle) / shrink) * weight_steps
            one = np.float32(1)  # The operator takes no scale for each row of its input.
            result = node("MatMulIntegerToFloat", rounded, whole.T, one, weight_steps, ZERO)
            return node("Mul", result, steps), layer.bias + bias

        return list(map(product, layers))

    def finished(self, states: str, width: int) -> bytes:
        inputs = [
            helper.make_tensor_value_info("embedded", TensorProto.FLOAT, [None, width]),
            helper.make_tensor_value_info("is_piece", TensorProto.BOOL, [None, None]),
        ]
        return self.graph(inputs, self.node("Squeeze", states, integers(0)), "encoded")

    def _normalized(self, norm: Any, inputs: str, bias: torch.Tensor, residual: str) -> str:
        # Two Adds would be fused into SkipLayerNormalization, which is six times slower.
        added = self.node("Sum", inputs, residual, bias)
        return self.node("LayerNormalization", added, norm.weight, norm.bias, epsilon=norm.eps)


def _inputs_of_products(network: Any, pieces: torch.Tensor) -> dict[torch.nn.Module, torch.Tensor]:
    found: dict[torch.nn.Module, torch.Tensor] = {}

    def keep(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        found[layer] = inputs[0]

    layers = [module for module in network.modules() if isinstance(module, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(keep) for layer in layers]
    is_piece = torch.ones_like(pieces, dtype=torch.bool)
    unpadded.through(network.encoder.layer, unpadded.embedded(network, pieces, is_piece), is_piece)
    for hook in hooks:
        hook.remove()
    return found
