from collections import Counter, defaultdict
from dataclasses import replace

import pytest
import torch

import cmtb_plugin
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.parser.fields import LABELS, SentenceField
from cmtb_plugin.parsing.batch import Batch
from tests.support import DEV, FORMATS


def test_a_sentence_parses_the_same_alone_and_in_a_batch(exact_model):
    trees = read_trees(DEV)
    assert exact_model.parse(trees, "sv") == [exact_model.parse([tree], "sv")[0] for tree in trees]


def test_a_label_that_training_has_not_seen_counts_as_wrong(exact_model):
    (tree,) = exact_model.parse(read_trees(DEV)[:1], "sv")
    exact_model([SentenceField(replace(tree, labels=("unheard",) * len(tree)))])
    assert exact_model.get_metrics(reset=True) == {"UAS": 1, "LAS": 0, "LAS_full": 0}


def test_the_parser_has_learned_swedish_with_and_without_tags(parser):
    gold = read_trees(DEV)
    assert cmtb_plugin.score_trees(gold, parser.parse_sentences(gold)).las > 65
    own = cmtb_plugin.score_trees(gold, parser.parse_sentences(t.without_tags() for t in gold))
    assert own.las > 40 and 65 < own.upos < 100


def only(tree, **known):
    """The tree with each named column left open, but for the given words."""
    columns = {
        name: tuple(
            value if word in words else {"heads": None, "labels": "_"}[name]
            for word, value in enumerate(getattr(tree, name))
        )
        for name, words in known.items()
    }
    return replace(cmtb_plugin.Sentence(**vars(tree)), **columns)


def loss_of(model, sentence):
    batch = Batch([sentence], "sv")
    return model._loss(batch, *model._read(batch), torch.ones(len(sentence))).item()


def test_a_word_without_a_head_adds_nothing_to_the_loss(exact_model):
    tree = read_trees(DEV)[0]

    def loss(known):
        return loss_of(exact_model, only(tree, heads=known))

    assert loss([]) == 0
    assert loss([0, 2]) == pytest.approx((loss([0]) + loss([2])) / 2, abs=1e-4)


def test_a_head_without_a_label_counts_for_its_arc_alone(exact_model):
    tree = read_trees(DEV)[0]
    bare, counter = only(tree, labels=[]), defaultdict(Counter)
    SentenceField(only(tree, labels=[0])).count_vocab_items(counter)
    assert counter[LABELS] == {tree.labels[0]: 1}
    arcs = torch.from_numpy(exact_model.score(Batch([bare], "sv")).arcs[0])
    expected = torch.nn.functional.cross_entropy(arcs, torch.tensor(tree.heads)).item()
    assert loss_of(exact_model, bare) == pytest.approx(expected, abs=1e-5)
    assert loss_of(exact_model, tree) > loss_of(exact_model, bare)


def test_validation_runs_under_the_autocast_of_a_gpu_s_trainer(monkeypatch):
    # The CPU stands in for the GPU, and on most CPUs oneDNN has no LSTM in float16.
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    model = cmtb_plugin.load_parser(FORMATS / "model-2.tar.gz").model
    fields = list(map(SentenceField, read_trees(DEV)[:8]))
    with torch.no_grad():
        model(fields)
        exact = model.get_metrics(reset=True)
        with torch.autocast("cpu", torch.float16):
            assert model(fields)["loss"].isfinite()
    assert model.get_metrics(reset=True) == pytest.approx(exact, abs=0.05)
