import copy
import unicodedata
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

import cmtb_plugin
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.encoder import FusedBiLstm
from cmtb_plugin.parser.fields import Batch, SentenceField
from cmtb_plugin.parser.precision import Precision
from cmtb_plugin.parser.schedule import StepwiseDecay
from tests.support import DEV, FORMATS, chain


@pytest.fixture
def model(parser):
    exact = copy.deepcopy(parser.model)
    exact._precision = Precision("float32")
    return exact


def test_the_fused_lstm_equals_pytorch_s_on_each_sentence_alone():
    torch.manual_seed(0)
    fused, plain = FusedBiLstm(3, 4, 2), torch.nn.LSTM(3, 4, 2, bidirectional=True)
    for suffix, layers in (("", fused.forward_layers), ("_reverse", fused.backward_layers)):
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                getattr(plain, f"{name[:-1]}{depth}{suffix}").data = weight.data
    inputs, lengths = torch.randn(3, 5, 3), torch.tensor([5, 1, 3])
    outputs = fused(inputs, torch.arange(5) < lengths[:, None])
    for sentence, states, length in zip(inputs, outputs, lengths, strict=True):
        assert_close(states[:length], plain(sentence[:length])[0])


def test_arc_and_label_scores_equal_those_of_the_stock_layers(model):
    tree = read_trees(DEV)[0]
    batch = Batch([tree], "sv", torch.device("cpu"))
    scores, heads = model._score(batch), torch.tensor(tree.heads)
    states = scores.states
    arcs = model.arc_attention(
        model.child_arc_feedforward(states[:, 1:]), model.head_arc_feedforward(states)
    ).masked_fill(torch.eye(len(tree) + 1, dtype=torch.bool)[1:], -1e4)
    assert_close(scores.arcs.softmax(2), arcs.softmax(2), atol=1e-4, rtol=0)
    labels = model.tag_bilinear(
        model.head_tag_feedforward(states[0, heads]), model.child_tag_feedforward(states[0, 1:])
    )
    assert_close(model._label_scores(batch, states, heads), labels, atol=1e-4, rtol=0)


def test_a_sentence_parses_the_same_alone_and_in_a_batch(model):
    trees = read_trees(DEV)
    assert model.parse(trees, "sv") == [model.parse([tree], "sv")[0] for tree in trees]


def test_a_word_without_a_head_adds_nothing_to_the_loss(model):
    tree = read_trees(DEV)[0]

    def loss(known):
        heads = tuple(head if word in known else None for word, head in enumerate(tree.heads))
        partial = replace(cmtb_plugin.Sentence(**vars(tree)), heads=heads)
        batch = Batch([partial], "sv", torch.device("cpu"))
        return model._loss(batch, model._score(batch)).item()

    assert loss([]) == 0
    assert loss([0, 2]) == pytest.approx((loss([0]) + loss([2])) / 2, abs=1e-4)


def test_a_label_that_training_has_not_seen_counts_as_wrong(model):
    (tree,) = model.parse(read_trees(DEV)[:1], "sv")
    model([SentenceField(replace(tree, labels=("unheard",) * len(tree)))])
    assert model.get_metrics(reset=True) == {"UAS": 1, "LAS": 0, "LAS_full": 0}


def test_the_parser_has_learned_swedish_with_and_without_tags(parser):
    gold = read_trees(DEV)
    assert cmtb_plugin.score_trees(gold, parser.parse_sentences(gold)).las > 65
    own = cmtb_plugin.score_trees(gold, parser.parse_sentences(t.without_tags() for t in gold))
    assert own.las > 40 and 65 < own.upos < 100


def test_a_word_s_language_chooses_its_vector(model):
    sentence = cmtb_plugin.Sentence.from_words(["i", "i", "i"])
    marked = replace(sentence, misc=("Lang=en", "SpaceAfter=No|Lang=sv", "_"))
    english, swedish, unmarked = model.text_field_embedder(Batch([marked], "sv", "cpu"))[0]
    assert swedish.equal(unmarked) and not swedish.equal(english)


def test_decomposed_accents_parse_like_composed_ones(parser):
    words = ["Åsa", "köper", "två", "äpplen", "på", "kaféet"]
    decomposed = [unicodedata.normalize("NFD", word) for word in words]
    parser = cmtb_plugin.Parser(parser.model, probabilities=True)
    assert replace(parser.parse_words(decomposed), words=tuple(words)) == parser.parse_words(words)


def test_the_python_interface(parser):
    first, second = parser.parse("Katten sover. Vi läser en bok.")
    assert (first.words, second.text) == (("Katten", "sover", "."), "Vi läser en bok.")
    assert parser.parse_words(["Vi", "sover"], ["PRON", "VERB"]).labels == ("nsubj", "root")
    for words, message in (
        ([], "without words"),
        ("Vi sover", "lists"),
        (chain(2001).words, "limit"),
    ):
        with pytest.raises(CmtbError, match=message):
            parser.parse_words(words)


def test_the_first_model_format_still_loads():
    tree = cmtb_plugin.load_parser(FORMATS / "model-1.tar.gz").parse("Vi läser en bok.")[0]
    assert (tree.heads, tree.tags[:2]) == ((2, 0, 4, 2, 2), ("PRON", "VERB"))


def test_the_first_format_of_a_model_with_an_encoder_still_loads():
    parser = cmtb_plugin.load_parser(FORMATS / "model-1-encoder.tar.gz")
    assert parser.parse("We are in the garden.")[0].heads == (2, 0, 5, 5, 2, 2)


def test_the_paper_s_learning_rate_falls_by_steps():
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule, rates = StepwiseDecay(optimizer, factor=0.5, steps=2), []
    for step in range(1, 6):
        schedule.step_batch(step)
        rates.append(optimizer.param_groups[0]["lr"])
    assert rates == [1, 0.5, 0.5, 0.25, 0.25]
