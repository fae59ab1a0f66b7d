"""A BiLSTM as ONNX nodes, with 8-bit products and 8-bit states.

Every scale is fixed, so a parse does not depend on its batch. ONNX Runtime's own 8-bit LSTM finds
its scales anew for each batch, and takes nearly twice as long.
"""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper

from cmtb_plugin.network.bilstm import FusedBiLstm
from cmtb_plugin.network.graph_builder import ZERO, GraphBuilder, integers, rounded_weights

_STEP = np.float32(1 / 127)
"""An LSTM's states lie between -1 and 1, and its inputs are brought there too."""
_HEADROOM = 1.15


def int8_lstm(
    graph: GraphBuilder, lstm: FusedBiLstm, sample: torch.Tensor, inputs: str, is_word: str
) -> str:
    """From `inputs`, (sentences, words, dimensions), to states.

    `sample`, (any words, dimensions), shows how far each dimension of the inputs reaches.
    """
    node, reach = graph.node, _HEADROOM * sample.abs().amax(dim=0) + 1e-6
    rounded = node("QuantizeLinear", node("Mul", inputs, 1 / reach), _STEP, ZERO)
    states = node("Transpose", rounded, perm=[1, 0, 2])  # (words, sentences, dimensions)
    mask = node("Unsqueeze", node("Cast", is_word, to=TensorProto.FLOAT), integers(2))
    mask = node("Transpose", mask, perm=[1, 0, 2])
    size = lstm.get_output_dim() // 2
    shape = node("Concat", node("Shape", is_word, end=1), integers(size), axis=0)
    start = node("Expand", ZERO, shape), node("Expand", np.float32(0), shape)
    for onward, backward in zip(lstm.forward_layers, lstm.backward_layers, strict=True):
        halves = (
            _scan(graph, onward, reach, *start, states, backwards=False),
            _scan(graph, backward, reach, *start, states, mask, backwards=True),
        )
        states, reach = node("Concat", *halves, axis=2), torch.ones(2 * size)
    return node("DequantizeLinear", node("Transpose", states, perm=[1, 0, 2]), _STEP, ZERO)


def _scan(
    graph: GraphBuilder, layer: torch.nn.Module, reach: torch.Tensor, *inputs: str, backwards: bool
) -> str:
    """`inputs` are the first state and cell, and then what each step takes a row of."""
    prefix, count = f"{graph.prefix}{len(graph.nodes)}/", len(inputs) - 2
    states = graph.node(
        "Scan", *inputs, body=_step(GraphBuilder(prefix), layer, reach, backwards),
        num_scan_inputs=count, scan_input_directions=[int(backwards)] * count,
        scan_output_directions=[int(backwards)],
    )  # fmt: skip
    graph.nodes[-1].output[:] = [f"{prefix}last_state", f"{prefix}last_cell", states]
    return states


def _step(
    graph: GraphBuilder, layer: torch.nn.Module, reach: torch.Tensor, backwards: bool
) -> onnx.GraphProto:
    node, own = graph.node, layer.get_parameter
    state, cell, word, mask = (graph.prefix + name for name in ("state", "cell", "word", "mask"))
    weights = torch.cat([own("weight_ih_l0") * reach, own("weight_hh_l0")], dim=1)
    biases, joined = own("bias_ih_l0") + own("bias_hh_l0"), node("Concat", word, state, axis=1)

    def gate(activation: str, weight: torch.Tensor, bias: torch.Tensor) -> str:
        whole, steps = rounded_weights(weight)
        product = node("MatMulIntegerToFloat", joined, whole.T, _STEP, steps, ZERO, "", bias)
        return node(activation, product)

    activations = "Sigmoid", "Sigmoid", "Tanh", "Sigmoid"
    enter, keep, new, leave = map(gate, activations, weights.chunk(4), biases.chunk(4))
    next_cell = node("Add", node("Mul", keep, cell), node("Mul", enter, new))
    if backwards:  # The padding comes first, and must leave no trace.
        next_cell = node("Mul", next_cell, mask)
    next_state = node("QuantizeLinear", node("Mul", leave, node("Tanh", next_cell)), _STEP, ZERO)
    results = next_state, next_cell, node("Identity", next_state)
    types = TensorProto.UINT8, TensorProto.FLOAT, TensorProto.UINT8, TensorProto.FLOAT
    inputs, outputs = (
        [helper.make_tensor_value_info(*value, None) for value in zip(names, types, strict=False)]
        for names in ([state, cell, word, *[mask] * backwards], results)
    )
    return helper.make_graph(graph.nodes, "step", inputs, outputs, graph.weights)
