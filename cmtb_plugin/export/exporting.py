"""A trained model to one file that parses without PyTorch."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, check_language, same_language
from cmtb_plugin.catalogue.scripts import named_scripts
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.model_file import ModelFile
from cmtb_plugin.export.piece_table import COMMON_PIECES, PieceTable
from cmtb_plugin.export.pieces import cut_tokenizer, scripts_in, scripts_of_language
from cmtb_plugin.loading import load_parser
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.segmentation.reading import read_sentences
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.storage.atomic import PathLike

ALL_SCRIPTS = "all"


def export(run: PathLike, language: str | None = None, scripts: Collection[str] = ()) -> ModelFile:
    """`run` is a model.tar.gz or its folder. By default, `scripts` are those of the language."""
    language = language and check_language(language)
    codes = {code for name in scripts if name != ALL_SCRIPTS for code in named_scripts(name)}
    model = load_parser(run, device="cpu").model
    return export_model(model, language, None if ALL_SCRIPTS in scripts else codes)


def scripts_of_file(path: PathLike) -> list[str]:
    """Of the words in CoNLL-U or plain text."""
    sentences = read_sentences(path, Segmenter(ANY_LANGUAGE), "tokenized")
    scripts = scripts_in("".join(word for sentence in sentences for word in sentence.words))
    if not scripts:
        raise CmtbError(f"{path} has no letters.\nGive some text in the parser's language.")
    return sorted(scripts)


def export_model(
    model: Any, language: str | None = None, scripts: Collection[str] | None = ()
) -> ModelFile:
    """`model` is left frozen. With None for `scripts`, all pieces are kept."""
    from cmtb_plugin.export.tracing import parser_graphs
    from cmtb_plugin.network.multilingual import MultilingualEmbedder

    _fuse_lstm(model)
    model.cpu().eval().requires_grad_(False)
    language, card = language or model.language, model.card
    if not same_language(language, model.language):
        card = replace(card, segmenter=None)
    batches = [_example(model, language, lengths) for lengths in ((3, 2), (9, 14, 1))]
    graphs, embedder = parser_graphs(model, batches), model.text_field_embedder
    stored = ModelFile(language=language, inventory=model.inventory, card=card, graphs=graphs)
    if not isinstance(embedder, MultilingualEmbedder):
        return replace(stored, lexicon=embedder.lexicon)
    stored.graphs["encode"] = _encoder_graph(embedder, batches)
    return _with_pieces(stored, embedder, scripts)


def _fuse_lstm(model: Any) -> None:
    """That of the `paper` size loops over the words in Python, which tracing cannot record."""
    from cmtb_plugin.network.bilstm import FusedBiLstm

    stacked: Any = getattr(model.encoder, "_module", None)
    if hasattr(stacked, "lstm_layers") and not stacked.lstm_layers[0][0].use_highway:
        model.encoder = FusedBiLstm.like(stacked)


def _example(model: Any, language: str, lengths: tuple[int, ...]) -> Batch:
    """Without tags where the model can do without, so that its tagger's guesses count too."""
    tags = [] if model.inventory.has_tagger else model.inventory.tags[:1]
    sentences = [
        Sentence.from_words([f"a{number}" for number in range(length)], tags * length or None)
        for length in lengths
    ]
    return Batch(sentences, language)


def _encoder_graph(embedder: Any, batches: list[Batch]) -> bytes:
    from cmtb_plugin.export.tracing import float_encoder
    from cmtb_plugin.network.frozen import typical_pieces
    from cmtb_plugin.network.int8_encoder import int8_encoder, runs_in_int8

    network = embedder.network
    if not runs_in_int8(network.config):
        return float_encoder(embedder, batches)
    # With the sample that training takes, frozen layers are rounded just as they were then.
    return int8_encoder(network, typical_pieces(network, embedder.reader))


def _with_pieces(stored: ModelFile, embedder: Any, scripts: Collection[str] | None) -> ModelFile:
    reader, vectors = embedder.reader, embedder.network.get_input_embeddings().weight.numpy()
    if scripts is not None:
        scripts = scripts or scripts_of_language(stored.language, stored.card, reader.glossary)
    if scripts:
        scripts = sorted({*scripts, *scripts_in("".join(reader.glossary.values()))})
        last_mark = max([reader.unknown, *reader.marks[0], *reader.marks[1]])
        if cut := cut_tokenizer(reader.tokenizer, scripts, max(COMMON_PIECES, last_mark + 1)):
            tokenizer, kept = cut
            stored.scripts = scripts if len(kept) < len(vectors) else None
            # A tokenizer may have added marks that the encoder has no row for.
            kept = [piece if piece < len(vectors) else reader.unknown for piece in kept]
            reader, vectors = replace(reader, tokenizer=tokenizer), vectors[kept]
    return replace(stored, reader=reader.to_json(), pieces=PieceTable.of(vectors))
