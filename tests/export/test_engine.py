"""An exported model against the same model in PyTorch."""

import copy
import logging
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from allennlp.modules.seq2seq_encoders import StackedBidirectionalLstmSeq2SeqEncoder
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export import exporting
from cmtb_plugin.export.exported import word_means
from cmtb_plugin.export.int8_lstm import int8_lstm
from cmtb_plugin.export.model_file import ModelFile
from cmtb_plugin.export.tracing import traced
from cmtb_plugin.network import unpadded
from cmtb_plugin.network.bilstm import FusedBiLstm
from cmtb_plugin.network.graph_builder import GraphBuilder, rounded_weights
from cmtb_plugin.network.int8_encoder import int8_encoder
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.encoder_inputs import EncoderInputs
from cmtb_plugin.pretrained.graph import Graph
from tests.export.models import encoder_model
from tests.support import DEV, FORMATS, TREEBANK, WINDOW, generators


def mixed_batch(language):
    """With tags and without, of one word and of several windows, in another script, glossed."""
    trees = [*read_trees(TREEBANK)[:6], *read_trees(DEV)[:3]]
    texts = ["Hunden sover", "a", "the old dog sleeps " * WINDOW, "Мысық ұйықтайды ."]
    others = [Sentence.from_words(text.split()) for text in texts]
    others.append(others[0].with_misc("Gloss", ["dog-DEF", "sleep-PRS.3SG"]))
    return Batch([*trees, *(tree.without_tags() for tree in trees), *others], language)


def assert_same_scores(original, exported, batch, tolerance):
    """`tolerance` is a share of the scores' own deviation."""
    original._precision = Precision("float32")
    expected, found = original.score(batch), exported.score(batch)
    heads = expected.arcs[batch.is_word].argmax(axis=1)
    possible = (expected.arcs > -1e3) & batch.is_word[:, :, None]
    assert (found.arcs[batch.is_word] > -1e3).tolist() == possible[batch.is_word].tolist()
    for own, true in (
        (found.arcs[possible], expected.arcs[possible]),
        (found.labels(heads), expected.labels(heads)),
        (found.labels(heads[::2], np.arange(0, len(heads), 2)), expected.labels(heads)[::2]),
        (found.tags, expected.tags),
        (found.features, expected.features),
    ):
        if true is not None:
            assert own.shape == true.shape
            assert np.abs(own - true).mean() < tolerance * true.std()


def reloaded(stored, tmp_path):
    stored.save(tmp_path / "model.cmtb")
    return load_parser(tmp_path / "model.cmtb").model


@pytest.mark.parametrize(
    ("archive", "tolerance"),
    [("model-1.tar.gz", 0.04), ("model-2-student.tar.gz", 0.04), ("model-1-encoder.tar.gz", 0.02)],
)
def test_stored_archives_score_the_same_once_exported(archive, tolerance, tmp_path):
    original = load_parser(FORMATS / archive, device="cpu").model
    exported = reloaded(exporting.export_model(original), tmp_path)
    assert_same_scores(original, exported, mixed_batch(original.language), tolerance)
    tagged = Batch(read_trees(TREEBANK)[:5], original.language)
    assert_same_scores(original, exported, tagged, tolerance)


def test_the_lstm_of_the_paper_size_is_exported(encoder, tmp_path):
    model, _ = encoder_model(encoder, steps=0)
    model.encoder = StackedBidirectionalLstmSeq2SeqEncoder(32, 16, 2, use_highway=False)
    torch.nn.init.normal_(model.arc_attention._weight_matrix)
    original = copy.deepcopy(model)
    exported = reloaded(exporting.export_model(model), tmp_path)
    assert_same_scores(original, exported, mixed_batch("en"), 0.02)


def test_every_part_of_a_model_with_an_encoder_is_exported(large_archive, large_file):
    original, exported = load_parser(large_archive, device="cpu"), load_parser(large_file)
    assert_same_scores(original.model, exported.model, mixed_batch("en"), 0.02)
    assert exported.model.card == original.model.card
    assert exported.model.inventory == original.model.inventory
    (tree,) = exported.parse("The dog sleeps in C++.")
    assert tree.words[-2] == "C++"
    assert (tree.lemmas[2], tree.features[2]) == ("sleep", "VerbForm=Fin")


@pytest.mark.parametrize("part", ["glossary", "spelling", "gloss_labels", "centre"])
def test_the_comparison_notices_a_lost_part(part, large_archive, large_file):
    changed = load_parser(large_archive, device="cpu").model
    embedder = changed.text_field_embedder
    if part == "glossary":
        embedder.adopt(replace(embedder.reader.view, glossary={}))
    elif part == "centre":
        embedder.projection.centre.zero_()
    else:
        getattr(embedder, part).table.weight.data.zero_()
    sentence = Sentence.from_words(["The", "hunden", "sover", "."])
    batch = Batch([sentence.with_misc("Gloss", ["DEF.SG", "", "", ""])], "en")
    with pytest.raises(AssertionError):
        assert_same_scores(changed, load_parser(large_file).model, batch, 0.02)


@pytest.mark.parametrize("size", ["small", "large"])
def test_a_parse_does_not_depend_on_its_batch(size, large_file):
    model = load_parser(large_file if size == "large" else FORMATS / "parser-2.cmtb").model
    batch = mixed_batch(model.language)
    together = model.score(batch).arcs
    for sentence, arcs in zip(batch.sentences, together, strict=True):
        alone = model.score(Batch([sentence], model.language)).arcs[0]
        tolerance = 0.1 if size == "large" else 1e-3
        np.testing.assert_allclose(arcs[: len(alone), : len(alone) + 1], alone, atol=tolerance)


@torch.no_grad()
def test_an_8_bit_lstm_gives_the_states_of_pytorch_whatever_the_padding_holds():
    torch.manual_seed(0)
    lstm = FusedBiLstm(7, 12, num_layers=2).eval()
    inputs = torch.randn(4, 9, 7) * torch.tensor([0.1, 0.3, 1, 1, 1, 2, 3])
    is_word = torch.arange(9) < torch.tensor([9, 1, 4, 6])[:, None]
    builder = GraphBuilder()
    states = int8_lstm(builder, lstm, inputs[is_word], "inputs", "is_word")
    values = [
        onnx.helper.make_tensor_value_info("inputs", onnx.TensorProto.FLOAT, [None, None, 7]),
        onnx.helper.make_tensor_value_info("is_word", onnx.TensorProto.BOOL, [None, None]),
    ]
    graph = Graph(builder.graph(values, states, "states"))
    found = graph({"inputs": inputs.numpy(), "is_word": is_word.numpy()})["states"]
    np.testing.assert_allclose(found[is_word], lstm(inputs, is_word)[is_word], atol=0.015)


@pytest.mark.parametrize("is_spoilt", [False, True])
def test_lstms_are_rounded_unless_that_spoils_them(is_spoilt, monkeypatch):
    if is_spoilt:
        monkeypatch.setattr("cmtb_plugin.export.int8_lstm._HEADROOM", 0.01)
    stored = exporting.export_model(load_parser(FORMATS / "model-2.tar.gz", device="cpu").model)
    operators = {node.op_type for node in onnx.load_from_string(stored.graphs["read"]).graph.node}
    assert operators & {"LSTM", "Scan"} == {"LSTM" if is_spoilt else "Scan"}


def test_an_encoder_of_another_layout_is_exported_in_floats(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "distilbert")
    config = AutoConfig.for_model(
        "distilbert", vocab_size=AutoConfig.from_pretrained(encoder).vocab_size, dim=16,
        n_layers=2, n_heads=2, hidden_dim=16,
    )  # fmt: skip
    AutoModel.from_config(config).save_pretrained(folder)
    original, _ = encoder_model(folder, steps=2)
    exported = reloaded(exporting.export_model(original), tmp_path)
    assert_same_scores(original, exported, mixed_batch("en"), 0.02)


def test_text_in_a_script_that_was_cut_is_spelled_and_named(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(exporting, "COMMON_PIECES", 4)
    model = load_parser(FORMATS / "model-1-encoder.tar.gz", device="cpu").model
    assert exporting.export_model(model).scripts is None
    model.card = replace(model.card, scripts=["Cyrl"])
    assert exporting.export_model(model, "kk").scripts is None
    stored = exporting.export_model(model)
    assert stored.scripts == ["Cyrl"] and len(stored.pieces.steps) < 80
    stored.save(tmp_path / "cut.cmtb")
    parser = load_parser(tmp_path / "cut.cmtb")
    with caplog.at_level(logging.WARNING):
        parser.parse("Мысық ұйықтайды.")
        assert not caplog.text
        assert [len(parser.parse("We are in the garden.")[0]) for _ in range(2)] == [6, 6]
    assert caplog.text.count("cut to text in Cyrl, and parses text in Latn less well") == 1


def test_a_model_that_reads_glosses_keeps_their_pieces(large_archive, monkeypatch):
    monkeypatch.setattr(exporting, "COMMON_PIECES", 4)
    model = load_parser(large_archive, device="cpu").model
    cut = EncoderInputs.from_json(exporting.export_model(model, scripts=["Cyrl"]).reader)
    assert len(cut.splitter.pieces("garden")) == 1


def test_another_language_does_not_get_the_segmenter(large_archive):
    stored = exporting.export_model(load_parser(large_archive, device="cpu").model, "sv")
    assert (stored.language, stored.card.segmenter) == ("sv", None)


def test_an_encoder_that_8_bits_spoil_is_exported_in_floats(large_archive, monkeypatch, tmp_path):
    def spoilt(weights):
        whole, steps = rounded_weights(weights)
        return whole, 1_000 * steps

    monkeypatch.setattr("cmtb_plugin.network.int8_encoder.rounded_weights", spoilt)
    original = load_parser(large_archive, device="cpu").model
    exported = reloaded(exporting.export_model(original), tmp_path)
    assert_same_scores(original, exported, mixed_batch("en"), 0.02)


def test_8_bit_products_have_one_scale_for_their_input_as_the_operator_asks(large_file):
    graph = onnx.load_from_string(ModelFile.load(large_file).graphs["encode"]).graph
    scalars = {weight.name for weight in graph.initializer if not weight.dims}
    scales = {node.input[2] for node in graph.node if node.op_type == "MatMulIntegerToFloat"}
    assert scales and scales <= scalars


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@torch.no_grad()
def test_int8_bears_dimensions_that_dwarf_the_rest(kind):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind, vocab_size=50, hidden_size=64, num_hidden_layers=2, num_attention_heads=4,
        intermediate_size=64, initializer_range=0.1,
    )  # fmt: skip
    network = AutoModel.from_config(config).eval()
    network.embeddings.LayerNorm.bias[3] = 30
    pieces = torch.randint(4, 50, (5, 9))
    is_piece = torch.arange(9) < torch.tensor([9, 1, 4, 9, 6])[:, None]
    states = unpadded.embedded(network, pieces, is_piece)
    expected = unpadded.through(network.encoder.layer, states, is_piece).numpy()
    embedded = network.get_input_embeddings()(pieces[is_piece]).numpy()
    graph = Graph(int8_encoder(network, torch.randint(4, 50, (16, 9))))
    found = graph({"embedded": embedded, "is_piece": is_piece.numpy()})["encoded"]
    assert np.abs(found - expected).mean() < 0.02 * expected.std(axis=0).mean()


@given(generators, st.integers(1, 9))
def test_two_neighbouring_products_fit_in_16_bits(generator, width):
    weights = torch.from_numpy(generator.normal(size=(5, width))).float()
    whole, steps = rounded_weights(weights)
    assert ((whole * steps[:, None] - weights).abs() <= steps[:, None] * 0.501).all()
    for start in range(0, width, 2):
        assert (255 * whole[:, start : start + 2].sum(dim=1)).abs().max() < 2**15


@given(generators)
def test_word_means_are_the_means_of_each_place(generator):
    places = np.append(generator.integers(0, 7, 12), 1)
    states = generator.normal(size=(13, 4)).astype(np.float32)
    expected = [states[places == p].mean(axis=0) if p in places else [0] * 4 for p in range(1, 7)]
    np.testing.assert_allclose(
        word_means(states, places, (2, 3)).reshape(6, 4), expected, atol=1e-6
    )


def test_a_size_that_tracing_fixes_is_refused():
    examples = [{"words": torch.ones(2)}, {"words": torch.ones(5)}]
    with pytest.raises(CmtbError, match="cannot be exported"):
        traced(lambda words: {"mean": words / len(words.tolist())}, examples)
