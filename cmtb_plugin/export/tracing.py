"""The parser's modules as ONNX graphs, recorded while PyTorch runs them.

embed        a lexicon's inputs, or pooled and spellings        → words
read         words, is_word, given_tags                         → arcs, states, tags, features
read_tagged  the same without the tagger, for tagged words      → arcs, states
label        states, is_word, heads                             → labels
encode       embedded, is_piece                                 → encoded
"""

import functools
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.exported import word_means
from cmtb_plugin.network.int8_encoder import OPSET
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.network.tensors import on
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.pretrained.graph import Graph
from cmtb_plugin.pretrained.pieces import PADDING

Tensors = dict[str, torch.Tensor]

_CPU = torch.device("cpu")
_TOLERANCE = 1e-3


def parser_graphs(model: Any, batches: Sequence[Batch]) -> dict[str, bytes]:
    """All but `encode`. The two batches must differ in each of their sizes."""
    embedder, inventory = model.text_field_embedder, model.inventory
    is_large = isinstance(embedder, MultilingualEmbedder)
    examples = [on(_CPU, embedder.inputs(batch)) for batch in batches]
    if is_large:
        examples = [_with_pooled(embedder, example) for example in examples]

    def embed(**inputs: torch.Tensor) -> Tensors:
        return {"words": _from_pooled(embedder, **inputs) if is_large else embedder.embed(**inputs)}

    def read(words: Any, is_word: Any, given_tags: Any, tag: bool = True) -> Tensors:
        reading = model.read(words, is_word, given_tags, tag)
        found = {"arcs": model.arc_scores(reading, is_word), "states": reading.states}
        guesses = {"tags": reading.tags, "features": reading.features}
        return found | {name: x[is_word] for name, x in guesses.items() if x is not None}

    def label(states: Any, is_word: Any, heads: Any) -> Tensors:
        return {"labels": model.label_scores(states, is_word, heads)}

    graphs = {"embed": traced(embed, examples)}
    examples = [
        embed(**example) | on(_CPU, {"is_word": b.is_word, "given_tags": inventory.given_tags(b)})
        for example, b in zip(examples, batches, strict=True)
    ]
    graphs["read"] = traced(read, examples)
    # This repeats the weights of `read`, for a gain that an encoder's cost would dwarf.
    if inventory.has_tagger and not inventory.features and not is_large:
        graphs["read_tagged"] = traced(functools.partial(read, tag=False), examples)
    examples = [
        # Each word's head is the one before it.
        {
            "states": read(**x)["states"],  # type: ignore[arg-type]
            "is_word": x["is_word"],
            "heads": x["is_word"].nonzero()[:, 1],
        }
        for x in examples
    ]
    return graphs | {"label": traced(label, examples)}


def _with_pooled(embedder: MultilingualEmbedder, inputs: Tensors) -> Tensors:
    """The encoder is a graph of its own, and NumPy takes the mean of each word's pieces."""
    is_piece = inputs["pieces"] != PADDING
    encoded, places = embedder._encode(inputs["pieces"], is_piece), inputs["places"][is_piece]
    pooled = word_means(encoded.numpy(), places.numpy(), inputs["is_word"].shape)
    rest = {"pooled": torch.from_numpy(pooled)}
    rest |= {"spellings": inputs["spellings"]} if "spellings" in inputs else {}
    np.testing.assert_allclose(_from_pooled(embedder, **rest), embedder.embed(**inputs), atol=1e-3)
    return rest


def _from_pooled(
    embedder: MultilingualEmbedder, pooled: torch.Tensor, spellings: torch.Tensor | None = None
) -> torch.Tensor:
    words = embedder.projection(pooled)
    return words if embedder.spelling is None else words + embedder.spelling(spellings)


def float_encoder(embedder: MultilingualEmbedder, batches: Sequence[Batch]) -> bytes:
    """`encode` for an encoder of any layout."""
    return traced(*encoder_examples(embedder, batches))


def encoder_examples(
    embedder: MultilingualEmbedder, batches: Sequence[Batch]
) -> tuple[Callable[..., Tensors], list[Tensors]]:
    """`encode` in PyTorch, and its inputs for each batch."""
    network, examples = embedder.network, []
    for batch in batches:
        pieces = torch.from_numpy(embedder.inputs(batch)["pieces"])
        embedded = network.get_input_embeddings()(pieces[pieces != PADDING]).float()
        examples.append({"embedded": embedded, "is_piece": pieces != PADDING})

    def encode(embedded: torch.Tensor, is_piece: torch.Tensor) -> Tensors:
        in_windows = embedded[is_piece.flatten().long().cumsum(dim=0).view_as(is_piece) - 1]
        states = network(inputs_embeds=in_windows, attention_mask=is_piece.long())[0]
        return {"encoded": states[is_piece]}

    return encode, examples


def traced(step: Callable[..., Tensors], examples: Sequence[Tensors]) -> bytes:
    """Recorded on the first example. A size that got fixed by mistake shows on the second."""
    first, second = examples
    expected = step(**second)

    class Step(torch.nn.Module):
        def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
            return tuple(step(**dict(zip(first, tensors, strict=True))).values())

    varying = {
        name: np.flatnonzero(np.not_equal(tensor.shape, second[name].shape)).tolist()
        for name, tensor in first.items()
    }
    file: Any = io.BytesIO()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # The newer exporter takes a minute for an LSTM.
            torch.onnx.export(
                Step(), tuple(first.values()), file, input_names=list(first),
                output_names=list(expected), dynamic_axes=varying, opset_version=OPSET,
                dynamo=False,
            )  # fmt: skip
        found = Graph(file.getvalue())({name: tensor.numpy() for name, tensor in second.items()})
        for name, tensor in expected.items():
            np.testing.assert_allclose(found[name], tensor, _TOLERANCE, _TOLERANCE)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise CmtbError(
            f"this network cannot be exported, since ONNX does not give PyTorch's "
            f"{' and '.join(expected)} ({cause}).\nIts model.tar.gz parses as before."
        ) from error
    return _with_half_weights(file.getvalue())


def _with_half_weights(content: bytes) -> bytes:
    """Stored in 16 bits, and widened once when the graph is loaded."""
    model = onnx.load_from_string(content)
    nodes, weights = [], list(model.graph.initializer)
    for node in model.graph.node:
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
    old = model.graph
    model.graph.CopyFrom(helper.make_graph(nodes, old.name, old.input, old.output, weights))
    return bytes(model.SerializeToString())
