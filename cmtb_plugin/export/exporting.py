"""A trained model to one file that parses without PyTorch."""

import itertools
import json
import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import torch

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, same_language
from cmtb_plugin.catalogue.scripts import scripts_in
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.export.model_file import ModelFile
from cmtb_plugin.export.piece_table import COMMON_PIECES, PieceTable
from cmtb_plugin.export.pieces import cut_tokenizer, scripts_of_model
from cmtb_plugin.export.tracing import parser_graphs
from cmtb_plugin.network.bilstm import FusedBiLstm
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parsing.batch import Batch

_TEXTS = (
    ["The dog sleeps", "Come here"],
    [
        "We had not seen the river since 1998 .",
        "After the rain , two old women sold their fish at the small market",
        "No",
    ],
)
"""Two batches that differ in each of their sizes."""
_SAMPLE_SHAPE = 60, 30
"""The sentences and words of each of a lexicon's languages in a sample."""


def export_model(
    model: Any, language: str | None = None, scripts: Collection[str] | None = ()
) -> ModelFile:
    """`model` is left frozen. `scripts` are by default its own; with None, all pieces are kept."""
    _fuse_lstm(model)
    model.cpu().eval().requires_grad_(False)
    model._dropout = torch.nn.Identity()  # AllenNLP's would go on multiplying by ones.
    language, card = language or model.language, model.card
    is_own = same_language(language, model.language)
    if not is_own:
        card = replace(card, segmenter=None, scripts=[])
    batches = [_example(model, language, [text.split() for text in texts]) for texts in _TEXTS]
    embedder = model.text_field_embedder
    is_large = isinstance(embedder, MultilingualEmbedder)
    # Beside an encoder, the LSTMs take too little time to be worth rounding.
    sample = None if is_large or embedder.lexicon is None else _sample(model, language)
    graphs = parser_graphs(model, batches, sample)
    stored = ModelFile(language=language, inventory=model.inventory, card=card, graphs=graphs)
    if not is_large:
        return replace(stored, lexicon=embedder.lexicon)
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


def _sample(model: Any, language: str) -> Batch:
    """Every tag, and words of each language and kind: common, rare, capitalised and unknown."""
    tags = itertools.cycle([*model.inventory.tags, *[BLANK] * model.inventory.has_tagger])
    generator, (count, length), sentences = random.Random(0), _SAMPLE_SHAPE, []
    for code, table in model.text_field_embedder.lexicon.tables.items():
        for number in range(count):
            # Ranks are drawn by Zipf's law.
            ranks = (int(len(table.words) ** generator.random()) - 1 for _ in range(length))
            spell = (str, str.title, lambda word: word[::-1])[number % 3]
            words = [spell(table.words[rank]) for rank in ranks]
            sentence = Sentence.from_words(words, [next(tags, BLANK) for _ in words])
            sentences.append(sentence.with_misc("Lang", [code] * length))
    return Batch(sentences, language)


def _with_pieces(stored: ModelFile, embedder: Any, scripts: list[str]) -> ModelFile:
    reader, table = embedder.reader, embedder.network.get_input_embeddings()
    count, kept = len(table.weight), list(range(len(table.weight)))
    common = max(COMMON_PIECES, 1 + max([reader.unknown, *reader.marks[0], *reader.marks[1]]))
    if scripts and reader.gloss_table is not None:
        # The glosses in a user's file are likely to be in the script of those that it has met.
        met = scripts_in(json.dumps(reader.glosser, ensure_ascii=False))
        scripts = sorted({*scripts, *met, "Latn"})
    translations = set(reader.glossary.values())
    if scripts and (cut := cut_tokenizer(reader.tokenizer, scripts, translations, common)):
        tokenizer, kept = cut
        stored.scripts = scripts if len(kept) < count else None
        # A tokenizer may have added marks that the encoder has no row for.
        kept = [piece if piece < count else reader.unknown for piece in kept]
        reader = replace(reader, tokenizer=tokenizer)
    vectors = table(torch.tensor(kept)).numpy()
    return replace(stored, reader=reader.to_json(), pieces=PieceTable.of(vectors))
