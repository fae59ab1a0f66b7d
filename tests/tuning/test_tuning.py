import json
import math
import re
from dataclasses import replace

import pytest
import torch

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.corpus.conll import write_conllu
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parser.archive import Loaded, load_with_config
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.tuning.fitting import Schedule
from cmtb_plugin.tuning.tuning import tune
from tests.support import CLEAN, DEV, FORMATS, validate

SMALL, LARGE = FORMATS / "model-1.tar.gz", FORMATS / "model-1-encoder.tar.gz"
TREES = read_trees(DEV)
BRIEF = Schedule(passes=0, fewest_steps=2)
THOROUGH = Schedule(passes=0, fewest_steps=60, rate=2e-2, worth_of_start=0)


def in_own_style(tree):
    """With a tag, a label, a subtype, a feature and lemmas that no model of the fixtures has."""
    renamed = {"punct": "stop", "nsubj": "nsubj:own"}
    return replace(
        tree,
        tags=tuple("STOP" if tag == "PUNCT" else tag for tag in tree.tags),
        labels=tuple(renamed.get(label, label.partition(":")[0]) for label in tree.labels),
        features=tuple("PunctType=Peri" if word == "." else "_" for word in tree.words),
        lemmas=tuple(word.lower() for word in tree.words),
    )


def weights_of(model):
    return {name: weight.clone() for name, weight in model.named_parameters()}


@pytest.mark.parametrize("model", [SMALL, LARGE], ids=["small", "large"])
def test_a_model_of_the_last_release_learns_the_user_s_style(model, tmp_path):
    start, trees = load_with_config(model), list(map(in_own_style, TREES[:8]))
    old = weights_of(start.model)
    done = tune(start, trees, "sv", hold_out=False, schedule=THOROUGH)
    done.tuned.save(tmp_path / "new.tar.gz")
    assert done.learnt["tags"] == ["STOP"] and done.learnt["features"] == ["PunctType=Peri"]
    assert {"nsubj:own", "stop"} <= set(done.learnt["labels"])
    new = load_parser(tmp_path / "new.tar.gz")
    parsed = new.parse_sentences(Sentence.from_words(tree.words) for tree in TREES)
    first = parsed[0]
    assert (first.tags[-1], first.labels[-1]) == ("STOP", "stop")
    assert (first.features[-1], first.lemmas) == ("PunctType=Peri", trees[0].lemmas)
    assert {label for tree in parsed for label in tree.labels if ":" in label} == {"nsubj:own"}
    assert (new.language, new.model.card) == ("sv", done.tuned.model.card)
    tuned = weights_of(new.model)
    for name, weight in weights_of(start.model).items():
        assert torch.equal(weight, old[name])
        assert ".network." not in name or torch.equal(weight, tuned[name])


@pytest.mark.parametrize("model", [SMALL, LARGE], ids=["small", "large"])
def test_keeping_all_of_the_old_weights_changes_no_arc(model):
    start = load_with_config(model)
    trees = [replace(tree, features=("Own=Yes",) * len(tree)) for tree in TREES[:5]]
    done = tune(start, trees, hold_out=False, schedule=replace(BRIEF, worth_of_start=math.inf))
    old, new = (Parser(x).parse_sentences(TREES) for x in (start.model, done.tuned.model))
    assert [tree.heads for tree in old] == [tree.heads for tree in new]


def test_trials_calibrate_but_leave_no_trace_in_the_weights():
    start = load_with_config(SMALL)
    with_trials, without = (tune(start, TREES, None, x, schedule=BRIEF) for x in (True, False))
    assert sorted(x.words for x in with_trials.held_out) == sorted(x.words for x in TREES)
    assert with_trials.tuned.model.card.arc_temperature != 1
    assert without.tuned.model.card.arc_temperature == 1 and not without.scores
    weights = weights_of(without.tuned.model)
    assert all(torch.equal(w, weights[n]) for n, w in weights_of(with_trials.tuned.model).items())


def test_a_second_round_holds_out_new_sentences_only_and_keeps_the_first_s_labels(caplog):
    first = tune(load_with_config(SMALL), list(map(in_own_style, TREES[:6])), schedule=BRIEF).tuned
    second = tune(Loaded(first.model, first.config), TREES[4:9], schedule=BRIEF)
    assert set(second.held_out) == set(TREES[6:9])
    assert "nsubj:own" not in second.tuned.model.card.unused_labels
    assert "learnt from 4 corrected sentences that are not among these" in caplog.text


def test_features_that_the_trees_lack_are_not_lost():
    styled = list(map(in_own_style, TREES[:8]))
    first = tune(load_with_config(SMALL), styled, hold_out=False, schedule=THOROUGH).tuned
    bare = [replace(tree, features=("_",) * len(tree)) for tree in TREES[:8]]
    second = tune(Loaded(first.model, first.config), bare, hold_out=False, schedule=THOROUGH)
    tree = Parser(second.tuned.model).parse_words(TREES[0].words)
    assert (tree.tags[-1], tree.features[-1]) == ("PUNCT", "PunctType=Peri")


def test_the_command_takes_partial_trees_and_teaches_tokenising(cmtb, write, tmp_path):
    partial = [
        Sentence(**vars(tree) | {"heads": (None, *tree.heads[1:])}).without_tags()
        for tree in TREES[:2]
    ]
    write_conllu(partial, tmp_path / "partial.conllu")
    joined = CLEAN.replace("2\tcan", "2-3\tcannot" + "\t_" * 8 + "\n2\tcan")
    new = tmp_path / "out" / "new.tar.gz"
    outcome = cmtb("tune", SMALL, tmp_path / "partial.conllu", write("more", joined), "-o", new)
    assert outcome.status == 0 and "learnt from 5 trees" in outcome.err
    assert "it/s" not in outcome.err
    assert re.search(r"^LAS +[\d.]+ +[\d.]+ +[-+][\d.]+  -$", outcome.out, re.MULTILINE)
    assert "too few sentences to tell" in outcome.out
    assert "too few to tell" in load_parser(new).model.card.report["tuning"]
    parsed = tmp_path / "parsed.conllu"
    cmtb("parse", new, write("text", "Vi cannot simma."), "--probabilities", "-o", parsed)
    assert read_trees(parsed)[0].words == ("Vi", "can", "not", "simma", ".")
    validate(parsed, "sv")


def test_one_tree_gives_a_model_without_scores(cmtb, tmp_path):
    write_conllu(TREES[:1], tmp_path / "one.conllu")
    outcome = cmtb("tune", SMALL, tmp_path / "one.conllu", "-o", tmp_path / "new", "--json")
    report = json.loads(outcome.out)
    assert (report["held_out"], report["scores"]) == (0, {})
    assert load_parser(tmp_path / "new").model.card.report["tuning"].startswith("Tuned on 1 tree ")


@pytest.mark.parametrize(
    ("model", "trees", "output", "message"),
    [
        ("wo.cmtb", CLEAN, "new.tar.gz", "is an exported model"),
        (SMALL, CLEAN, "new.cmtb", "the name of an exported model"),
        (SMALL, CLEAN, ".", "needs a file"),
        (SMALL, CLEAN, "mine.conllu/new.tar.gz", "cannot write"),
        (SMALL, CLEAN, "mine.conllu", "would overwrite an input"),
        (SMALL, CLEAN.replace("\t0\troot", "\t1\troot", 1), "new.tar.gz", "sentence 1 (line 2)"),
        (SMALL, "", "new.tar.gz", "holds no word with a HEAD"),
    ],
)
def test_mistakes_are_explained(cmtb, write, tmp_path, model, trees, output, message):
    outcome = cmtb("tune", model, write("mine.conllu", trees), "-o", tmp_path / output)
    assert outcome.status == 1 and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.conllu"]
