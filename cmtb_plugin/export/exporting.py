"""A trained model to one file that parses without PyTorch."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, same_language
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.export.model_file import ModelFile
from cmtb_plugin.export.piece_table import COMMON_PIECES, PieceTable
from cmtb_plugin.export.pieces import cut_tokenizer, scripts_of_model
from cmtb_plugin.export.tracing import encoder_examples, float_encoder, parser_graphs
from cmtb_plugin.network.bilstm import FusedBiLstm
from cmtb_plugin.network.frozen import typical_pieces
from cmtb_plugin.network.int8_encoder import int8_encoder, runs_in_int8
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.pretrained.graph import Graph

logger = logging.getLogger(__name__)

_TEXTS = (
    ["The dog sleeps", "Come here"],
    [
        "We had not seen the river since 1998 .",
        "After the rain , two old women sold their fish at the small market",
        "No",
    ],
)
"""Two batches that differ in each of their sizes."""
_MOST_ROUNDING = 0.2
"""The mean error that 8 bits may cause, as a share of the deviation of what they round."""


def export_model(
    model: Any, language: str | None = None, scripts: Collection[str] | None = ()
) -> ModelFile:
    """`model` is left frozen. `scripts` are by default its own; with None, all pieces are kept."""
    _fuse_lstm(model)
    model.cpu().eval().requires_grad_(False)
    language, card = language or model.language, model.card
    is_own = same_language(language, model.language)
    if not is_own:
        card = replace(card, segmenter=None, scripts=[])
    batches = [_example(model, language, [text.split() for text in texts]) for texts in _TEXTS]
    graphs, embedder = parser_graphs(model, batches), model.text_field_embedder
    stored = ModelFile(language=language, inventory=model.inventory, card=card, graphs=graphs)
    if not isinstance(embedder, MultilingualEmbedder):
        return replace(stored, lexicon=embedder.lexicon)
    stored.graphs["encode"] = _encoder_graph(embedder, batches)
    if scripts is not None and not scripts and is_own and language != ANY_LANGUAGE:
        scripts = scripts_of_model(card, embedder.reader.glossary)
    return _with_pieces(stored, embedder, sorted(scripts or ()))


def _fuse_lstm(model: Any) -> None:
    """That of the `paper` size loops over the words in Python, which tracing cannot record."""
    stacked: Any = getattr(model.encoder, "_module", None)
    if hasattr(stacked, "lstm_layers") and not stacked.lstm_layers[0][0].use_highway:
        model.encoder = FusedBiLstm.like(stacked)


def _example(model: Any, language: str, texts: Sequence[Sequence[str]]) -> Batch:
    """Without tags where the model can do without, so that its tagger's guesses count too."""
    tags = [] if model.inventory.has_tagger else model.inventory.tags[:1]
    return Batch([Sentence.from_words(x, tags * len(x) or None) for x in texts], language)


def _encoder_graph(embedder: Any, batches: list[Batch]) -> bytes:
    network = embedder.network
    if runs_in_int8(network.config):
        # With the sample that training takes, frozen layers are rounded just as they were then.
        graph = int8_encoder(network, typical_pieces(network, embedder.reader))
        encode, examples = encoder_examples(embedder, batches)
        if _rounds_well(graph, examples[-1], encode(**examples[-1])):
            return graph
    return float_encoder(embedder, batches)


def _rounds_well(
    graph: bytes, inputs: dict[str, torch.Tensor], expected: dict[str, torch.Tensor]
) -> bool:
    """Whether an 8-bit graph gives nearly what PyTorch does."""
    found = Graph(graph)({name: tensor.numpy() for name, tensor in inputs.items()})
    for name, tensor in expected.items():
        error = np.abs(found[name] - tensor.numpy()).mean() / tensor.std(dim=0).mean().item()
        if not error <= _MOST_ROUNDING:
            logger.warning("8 bits would spoil this network, so it is exported in 16, and slower.")
            return False
    return True


def _with_pieces(stored: ModelFile, embedder: Any, scripts: list[str]) -> ModelFile:
    reader, vectors = embedder.reader, embedder.network.get_input_embeddings().weight.numpy()
    common = max(COMMON_PIECES, 1 + max([reader.unknown, *reader.marks[0], *reader.marks[1]]))
    translations = set(reader.glossary.values())
    if scripts and (cut := cut_tokenizer(reader.tokenizer, scripts, translations, common)):
        tokenizer, kept = cut
        stored.scripts = scripts if len(kept) < len(vectors) else None
        # A tokenizer may have added marks that the encoder has no row for.
        kept = [piece if piece < len(vectors) else reader.unknown for piece in kept]
        reader, vectors = replace(reader, tokenizer=tokenizer), vectors[kept]
    return replace(stored, reader=reader.to_json(), pieces=PieceTable.of(vectors))
