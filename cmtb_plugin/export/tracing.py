"""The parser's modules as ONNX graphs, recorded while PyTorch runs them.

embed        a lexicon's inputs, or pooled, spellings, gloss_labels → words
read         words, is_word, given_tags                             → arcs, states, tags, features
read_tagged  the same without the tagger, for tagged words          → arcs, states
label        states, of each arc's head and dependent               → labels
encode       embedded, is_piece                                     → encoded
"""

import contextlib
import functools
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.exported import word_means
from cmtb_plugin.export.int8_lstm import int8_lstm
from cmtb_plugin.network.biaffine import bilinear
from cmtb_plugin.network.bilstm import FusedBiLstm
from cmtb_plugin.network.frozen import typical_pieces
from cmtb_plugin.network.graph_builder import OPSET, GraphBuilder, serialized
from cmtb_plugin.network.int8_encoder import int8_encoder, runs_in_int8
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.network.tensors import on
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.pretrained.graph import Graph
from cmtb_plugin.pretrained.pieces import PADDING

logger = logging.getLogger(__name__)

Tensors = dict[str, torch.Tensor]
Step = Callable[..., Tensors]

_CPU = torch.device("cpu")
_TOLERANCE = 1e-3
_MOST_ROUNDING = 0.2
"""The mean error that 8 bits may cause, as a share of the deviation of what they round."""


def parser_graphs(model: Any, batches: Sequence[Batch], sample: Batch | None) -> dict[str, bytes]:
    """The two batches must differ in each of their sizes.

    With a `sample` of the words that they will meet, the LSTMs are rounded to 8 bits.
    """
    embedder, inventory = model.text_field_embedder, model.inventory
    is_large = isinstance(embedder, MultilingualEmbedder)
    examples = [on(_CPU, embedder.inputs(batch)) for batch in batches]
    if is_large:
        examples = [_with_pooled(embedder, example) for example in examples]

    def embed(**inputs: torch.Tensor) -> Tensors:
        return {"words": (embedder.from_pooled if is_large else embedder.embed)(**inputs)}

    def to_read(batch: Batch) -> Tensors:
        arrays = {"is_word": batch.is_word, "given_tags": inventory.given_tags(batch)}
        return {"words": embedder(batch), **on(_CPU, arrays)}

    def read(words: Any, is_word: Any, given_tags: Any, tag: bool = True) -> Tensors:
        reading = model.read(words, is_word, given_tags, tag)
        layers = model.head_tag_feedforward, model.child_tag_feedforward
        states = torch.cat([layer(reading.states) for layer in layers], dim=2)
        found = {"arcs": model.arc_scores(reading, is_word), "states": states}
        guesses = {"tags": reading.tags, "features": reading.features}
        return found | {name: x[is_word] for name, x in guesses.items() if x is not None}

    def label(states: torch.Tensor) -> Tensors:
        width = model.tag_bilinear.in1_features
        return {"labels": bilinear(model.tag_bilinear, states[:, 0, :width], states[:, 1, width:])}

    graphs = {"embed": traced(embed, examples)}
    steps: dict[str, Step] = {"read": read}
    # This repeats the weights of `read`, for a gain that an encoder's cost would dwarf.
    if inventory.has_tagger and not inventory.features and not is_large:
        steps["read_tagged"] = functools.partial(read, tag=False)
    examples = list(map(to_read, batches))
    graphs |= {name: traced(step, examples) for name, step in steps.items()}
    if sample is not None:
        inputs = _inputs_of_lstms(model, lambda: steps["read"](**to_read(sample)))
        rounded = {name: _with_int8_lstms(step, examples, inputs) for name, step in steps.items()}
        if _rounds_well(rounded["read"], read, examples[-1], "states"):
            graphs |= rounded
    ends = [{"states": steps["read"](**example)["states"][:, :2]} for example in examples]
    graphs["label"] = traced(label, ends)
    return graphs | ({"encode": _encoder_graph(embedder, batches)} if is_large else {})


def _with_pooled(embedder: MultilingualEmbedder, inputs: Tensors) -> Tensors:
    """The encoder is a graph of its own, and NumPy takes the mean of each word's pieces."""
    rest = dict(inputs)
    pieces, places, is_word = map(rest.pop, ("pieces", "places", "is_word"))
    encoded = embedder._encode(pieces, pieces != PADDING)
    pooled = word_means(encoded.numpy(), places[pieces != PADDING].numpy(), is_word.shape)
    rest["pooled"] = torch.from_numpy(pooled)
    np.testing.assert_allclose(embedder.from_pooled(**rest), embedder.embed(**inputs), atol=1e-3)
    return rest


def _encoder_graph(embedder: MultilingualEmbedder, batches: Sequence[Batch]) -> bytes:
    network, examples = embedder.network, []
    for batch in batches:
        pieces = torch.from_numpy(embedder.inputs(batch)["pieces"])
        embedded = network.get_input_embeddings()(pieces[pieces != PADDING]).float()
        examples.append({"embedded": embedded, "is_piece": pieces != PADDING})

    def encode(embedded: torch.Tensor, is_piece: torch.Tensor) -> Tensors:
        in_windows = embedded[is_piece.flatten().long().cumsum(dim=0).view_as(is_piece) - 1]
        states = network(inputs_embeds=in_windows, attention_mask=is_piece.long())[0]
        return {"encoded": states[is_piece]}

    if runs_in_int8(network.config):
        # With the sample that training takes, frozen layers are rounded just as they were then.
        graph = int8_encoder(network, typical_pieces(network, embedder.reader))
        if _rounds_well(graph, encode, examples[-1], "encoded"):
            return graph
    return traced(encode, examples)


def _rounds_well(graph: bytes, step: Step, inputs: Tensors, output: str) -> bool:
    """Whether an 8-bit graph gives nearly what PyTorch does."""
    found = torch.from_numpy(Graph(graph)({name: x.numpy() for name, x in inputs.items()})[output])
    expected = step(**inputs)[output]
    if "is_word" in inputs:
        found, expected = (states[:, 1:][inputs["is_word"]] for states in (found, expected))
    error = float((found - expected).abs().mean() / expected.std(dim=0).mean())
    logger.debug("8 bits change %s by %.3f of their deviation.", output, error)
    if not error <= _MOST_ROUNDING:
        logger.warning("8 bits would spoil this network, so it is exported in 16, and is slower.")
    return error <= _MOST_ROUNDING


def traced(step: Step, examples: Sequence[Tensors]) -> bytes:
    """Recorded on the first example. A size that got fixed by mistake shows on the second."""
    expected = step(**examples[1])
    try:
        graph = _recorded(step, examples)
        found = Graph(serialized(graph))({name: x.numpy() for name, x in examples[1].items()})
        for name, tensor in expected.items():
            np.testing.assert_allclose(found[name], tensor, _TOLERANCE, _TOLERANCE)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise CmtbError(
            f"this network cannot be exported, since ONNX does not give PyTorch's "
            f"{' and '.join(expected)} ({cause}).\nIts model.tar.gz parses as before."
        ) from error
    return serialized(_with_half_weights(graph))


def _recorded(step: Step, examples: Sequence[Tensors]) -> onnx.GraphProto:
    first, second = examples

    class Module(torch.nn.Module):
        def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
            return tuple(step(**dict(zip(first, tensors, strict=True))).values())

    varying = {
        name: np.flatnonzero(np.not_equal(tensor.shape, second[name].shape)).tolist()
        for name, tensor in first.items()
    }
    file: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The newer exporter takes a minute for an LSTM.
        torch.onnx.export(
            Module(), tuple(first.values()), file, input_names=list(first), dynamo=False,
            output_names=list(step(**first)), dynamic_axes=varying, opset_version=OPSET,
        )  # fmt: skip
    return onnx.load_from_string(file.getvalue()).graph


def _with_half_weights(graph: onnx.GraphProto) -> onnx.GraphProto:
    """Stored in 16 bits, and widened once when the graph is loaded."""
    nodes, weights = [], list(graph.initializer)
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            node.attribute[0].t.name = node.output[0]
            weights.append(node.attribute[0].t)
        else:
            nodes.append(node)
    for place, weight in enumerate(weights):
        array = numpy_helper.to_array(weight)
        if array.dtype == np.float32 and array.ndim > 1:
            half = weights[place] = numpy_helper.from_array(
                array.astype(np.float16), f"{weight.name}.half"
            )
            nodes.insert(0, helper.make_node("Cast", [half.name], [weight.name], to=weight.FLOAT))
    return helper.make_graph(nodes, graph.name, graph.input, graph.output, weights)


def _inputs_of_lstms(model: Any, run: Callable[[], object]) -> dict[FusedBiLstm, torch.Tensor]:
    found = {}

    def keep(lstm: FusedBiLstm, inputs: tuple[torch.Tensor, ...]) -> None:
        found[lstm] = inputs[0][inputs[1]]

    with contextlib.ExitStack() as hooks:
        for module in model.modules():
            if isinstance(module, FusedBiLstm):
                hooks.enter_context(module.register_forward_pre_hook(keep))
        run()
    return found


def _with_int8_lstms(
    step: Step, examples: Sequence[Tensors], samples: dict[FusedBiLstm, torch.Tensor]
) -> bytes:
    """Tracing cannot record a loop, so it leaves a gap for each LSTM, which is then filled."""
    lstms, filled = list(samples), GraphBuilder("int8/")
    with _as_gaps(lstms):
        graph = _with_half_weights(_recorded(step, examples))
    for node in graph.node:
        if node.op_type == "Gap":
            lstm = lstms[node.attribute[0].i]
            states = int8_lstm(filled, lstm, samples[lstm], *node.input)
            node = helper.make_node("Identity", [states], node.output)
        filled.nodes.append(node)
    weights = [*graph.initializer, *filled.weights]
    return serialized(helper.make_graph(filled.nodes, "int8", graph.input, graph.output, weights))


@contextlib.contextmanager
def _as_gaps(lstms: Sequence[FusedBiLstm]) -> Iterator[None]:
    class Gap(torch.autograd.Function):
        @staticmethod
        def forward(context: Any, number: int, inputs: Any, is_word: Any) -> torch.Tensor:
            return inputs.new_zeros(*is_word.shape, lstms[number].get_output_dim())

        @staticmethod
        def symbolic(graph: Any, number: int, inputs: Any, is_word: Any) -> Any:
            shape = inputs.type().with_sizes([None, None, lstms[number].get_output_dim()])
            return graph.op("cmtb::Gap", inputs, is_word, number_i=number).setType(shape)

    for number, lstm in enumerate(lstms):
        vars(lstm)["forward"] = functools.partial(Gap.apply, number)
    try:
        yield
    finally:
        for lstm in lstms:
            del vars(lstm)["forward"]
