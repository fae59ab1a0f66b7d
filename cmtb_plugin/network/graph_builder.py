"""ONNX graphs that are written node by node, and weights in 8 bits."""

from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn.functional import pad

OPSET = 17
FUSED_DOMAIN = "com.microsoft"
ZERO = np.uint8(128)
"""What stands for 0 among the rounded inputs of a product."""

_FUSED = ("BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention")


def rounded_weights(weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """(outputs, inputs) in 8 bits, and what 1 stands for in each row.

    A CPU without VNNI adds two neighbouring products in 16 bits, and clips the sum. With inputs
    of up to 255, two weights fit only if they add up to 128 at most.
    """
    pairs = pad(weights, (0, weights.shape[1] % 2)).view(len(weights), -1, 2).sum(dim=2)
    steps = torch.cat([weights, pairs], dim=1).abs().amax(dim=1) / 127 + 1e-12
    return (weights / steps[:, None]).round().to(torch.int8), steps


def integers(*numbers: int) -> np.ndarray:
    return np.array(numbers, np.int64)


class GraphBuilder:
    def __init__(self, prefix: str = "") -> None:
        """`prefix` keeps its names apart from those of a graph that it is to be part of."""
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a result, or a constant. Gives the name of this result."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = f"{self.prefix}{operator}{len(self.nodes)}"
        domain = FUSED_DOMAIN * (operator in _FUSED)
        self.nodes.append(helper.make_node(operator, names, [name], domain=domain, **attributes))
        return name

    def graph(self, inputs: list[onnx.ValueInfoProto], result: str, name: str) -> bytes:
        nodes = [*self.nodes, helper.make_node("Identity", [result], [name])]
        outputs = [helper.make_empty_tensor_value_info(name)]
        return serialized(helper.make_graph(nodes, name, inputs, outputs, self.weights))

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        name = f"{self.prefix}weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(array, name))
        return name


def serialized(graph: onnx.GraphProto) -> bytes:
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED_DOMAIN, 1)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
