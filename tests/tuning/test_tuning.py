import json
import math
import re
from dataclasses import replace

import pytest
import torch

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.corpus.authorship import with_checked
from cmtb_plugin.corpus.conll import write_conllu
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parser.archive import Loaded, load_with_config
from cmtb_plugin.parser.tunable import Tunable
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.tuning.corrections import Corrections, read_corrections, sentence_key
from cmtb_plugin.tuning.schedule import Schedule
from cmtb_plugin.tuning.tuning import tune
from tests.corpus.test_authorship import edited, recorded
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


def tuned(start, trees, schedule=BRIEF, hold_out=False, language=None):
    """`start` is a file, or a learner to go on from."""
    if isinstance(start, Tunable):
        learner = Tunable(Loaded(start.model, start.config), trees, language)
    else:
        learner = Tunable.open(start, Corrections(trees), language)
    return learner, tune(learner, Corrections(trees), hold_out, schedule=schedule)


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(Schedule, "steps", lambda self, words: 8)


@pytest.mark.parametrize("model", [SMALL, LARGE], ids=["small", "large"])
def test_a_model_of_the_last_release_learns_the_user_s_style(model, tmp_path):
    trees = list(map(in_own_style, TREES[:8]))
    learner, done = tuned(model, trees, THOROUGH, language="sv")
    learner.save(tmp_path / "new.tar.gz")
    assert done.learnt["tags"] == ["STOP"] and done.learnt["features"] == ["PunctType=Peri"]
    assert {"nsubj:own", "stop"} <= set(done.learnt["labels"])
    new = load_parser(tmp_path / "new.tar.gz")
    parsed = new.parse_sentences(Sentence.from_words(tree.words) for tree in TREES)
    first = parsed[0]
    assert (first.tags[-1], first.labels[-1]) == ("STOP", "stop")
    assert (first.features[-1], first.lemmas) == ("PunctType=Peri", trees[0].lemmas)
    assert {label for tree in parsed for label in tree.labels if ":" in label} == {"nsubj:own"}
    assert new.model.card.affixes["words"] == sum(len(x) for x in trees if "." in x.words)
    assert (new.language, new.model.card) == ("sv", learner.model.card)
    old, weights = weights_of(load_with_config(model).model), weights_of(new.model)
    for name, weight in weights_of(learner.start).items():
        assert torch.equal(weight, old[name])
        assert ".network." not in name or torch.equal(weight, weights[name])


@pytest.mark.parametrize("model", [SMALL, LARGE], ids=["small", "large"])
def test_keeping_all_of_the_old_weights_changes_no_arc(model):
    trees = [replace(tree, features=("Own=Yes",) * len(tree)) for tree in TREES[:5]]
    learner, _ = tuned(model, trees, replace(BRIEF, worth_of_start=math.inf))
    learner.set_card(learner.start.card)
    old, new = (Parser(x).parse_sentences(TREES) for x in (learner.start, learner.model))
    assert [tree.heads for tree in old] == [tree.heads for tree in new]


def test_trials_calibrate_but_leave_no_trace_in_the_weights():
    (judged, trials), (plain, none) = (tuned(SMALL, TREES, hold_out=x) for x in (True, False))
    assert sorted(x.words for x in trials.held_out) == sorted(x.words for x in TREES)
    assert judged.model.card.arc_temperature != 1
    assert plain.model.card.arc_temperature == 1 and not none.scores
    weights = weights_of(plain.model)
    assert all(torch.equal(w, weights[name]) for name, w in weights_of(judged.model).items())


def test_going_on_holds_out_new_sentences_only_and_keeps_the_first_round_s_labels(caplog):
    first, _ = tuned(SMALL, list(map(in_own_style, TREES[:6])))
    second, done = tuned(first, TREES[4:9], hold_out=True)
    assert set(done.held_out) == set(TREES[6:9])
    assert "nsubj:own" not in done.unused_labels
    assert "learnt from 4 corrected sentences that are not among these" in caplog.text
    other, _ = tuned(second, TREES[9:10], language="en")
    assert other.model.card.corrected == sorted(map(sentence_key, TREES[:10]))


@pytest.mark.parametrize("model", [SMALL, LARGE], ids=["small", "large"])
def test_a_round_with_all_the_trees_starts_again_from_the_untuned_model(model, tmp_path):
    path = tmp_path / "tuned.tar.gz"
    tuned(model, list(map(in_own_style, TREES[:3])), language="sv")[0].save(path)
    going_on, _ = tuned(path, TREES[3:6])
    going_on.save(path)
    (again, _), (first, _) = tuned(path, TREES[:8]), tuned(model, TREES[:8], language="sv")
    assert again.starts_again and not going_on.starts_again
    assert (again.model.card, again.model.inventory) == (first.model.card, first.model.inventory)
    weights = weights_of(first.model)
    assert all(torch.equal(w, weights[name]) for name, w in weights_of(again.model).items())


def test_features_that_the_trees_lack_are_not_lost():
    first, _ = tuned(
        SMALL, [replace(x, features=in_own_style(x).features) for x in TREES[:4]], THOROUGH
    )
    second, _ = tuned(first, [replace(x, features=("_",) * len(x)) for x in TREES[:4]], THOROUGH)
    assert Parser(second.model).parse_words(TREES[0].words).features[-1] == "PunctType=Peri"


def test_of_a_corpus_only_what_is_the_user_s_is_learnt(tmp_path):
    parses = [recorded(in_own_style(tree)) for tree in TREES]
    parses[3] = edited(parses[3], 1, labels="vocative:own", features="Own=Yes")
    parses[7] = with_checked(recorded(TREES[7]))
    write_conllu(parses, tmp_path / "corpus.conllu")
    corrections = read_corrections([tmp_path / "corpus.conllu"])
    assert [tree.as_tree() for tree in corrections.checked] == [TREES[7]]
    assert corrections.untouched == len(TREES) - 2
    ((sentence, weights, _),) = corrections.changed
    others = len(sentence) - 1
    assert sentence.heads == (TREES[3].heads[0], *[None] * others)
    assert set(weights) == {(1, *[0] * others)} and set(sentence.lemmas) == {"_"}
    done = tune(Tunable.open(SMALL, corrections), corrections, schedule=BRIEF)
    assert (done.learnt["labels"], done.learnt["features"]) == (["vocative:own"], ["Own=Yes"])
    assert "tags" not in done.learnt and not done.held_out


@pytest.mark.parametrize("corrected", [range(20), range(1, 40, 2)], ids=["in a row", "scattered"])
def test_parsing_again_after_tuning_keeps_the_corrected_and_renews_the_rest(
    cmtb, brief, write, tmp_path, corrected
):
    text = write("text.txt", "".join(f"{' '.join(tree.words)}\n" for tree in TREES))
    corpus, model = tmp_path / "corpus.conllu", tmp_path / "tuned.tar.gz"
    cmtb("parse", SMALL, text, "--layout", "tokenized", "-o", corpus)
    parses = read_trees(corpus)
    mine = list(parses)
    for at in corrected:
        own = in_own_style(TREES[at])
        mine[at] = replace(mine[at], tags=own.tags, heads=own.heads, labels=own.labels)
    write_conllu(mine, corpus)
    learnt = "20 trees" if corrected == range(20) else "your changes in 20 parses"
    assert f"from {learnt}" in cmtb("tune", SMALL, corpus, "--no-hold-out", "-o", model).err
    assert cmtb("parse", model, corpus, "-o", corpus).status == 0
    fresh = read_trees(
        write("fresh.conllu", cmtb("parse", model, text, "--layout", "tokenized").out)
    )
    expected = [mine[at] if at in corrected else tree for at, tree in enumerate(fresh)]
    assert read_trees(corpus) == expected != mine


def test_sentences_without_heads_teach_tokenising_and_are_no_trees(cmtb, write, tmp_path):
    words = "1\tVi{0}\n2-3\tkaninte{0}\n2\tkan{0}\n3\tinte{0}\n\n".format("\t_" * 8)
    outcome = cmtb("tune", SMALL, write("words.conllu", words * 3), "-o", tmp_path / "new")
    assert "learnt from 3 sentences without heads." in outcome.err
    assert load_parser(tmp_path / "new").parse("Vi kaninte")[0].words == ("Vi", "kan", "inte")


def test_the_command_takes_partial_trees_and_teaches_tokenising(cmtb, brief, write, tmp_path):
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


def test_the_trees_scripts_join_those_that_the_card_names():
    greek = [replace(tree, words=("λόγος",) * len(tree)) for tree in TREES[:1]]
    first, _ = tuned(SMALL, TREES[:1])
    assert first.model.card.scripts == []
    first.set_card(replace(first.model.card, scripts=["Latn"]))
    assert tuned(first, greek)[0].model.card.scripts == ["Grek", "Latn"]


def test_a_full_temporary_folder_is_explained(cmtb, brief, write, tmp_path, monkeypatch):
    def save(*_):
        raise RuntimeError("unexpected pos 64 vs 0")

    monkeypatch.setattr(torch, "save", save)
    outcome = cmtb("tune", SMALL, write("mine", CLEAN), "--no-hold-out", "-o", tmp_path / "new")
    assert outcome.status == 1 and "is the disk full" in outcome.err
    assert not (tmp_path / "new").exists()


def test_one_tree_gives_a_model_without_scores(cmtb, brief, tmp_path):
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
        (SMALL, CLEAN, ".", "is a folder"),
        (SMALL, CLEAN, "mine.conllu/new.tar.gz", "cannot write"),
        (SMALL, CLEAN, "mine.conllu", "would overwrite an input"),
        (SMALL, CLEAN.replace("\t0\troot", "\t1\troot", 1), "new.tar.gz", "sentence 1 (line 2)"),
        (SMALL, "", "new.tar.gz", "holds no sentence"),
    ],
)
def test_mistakes_are_explained(cmtb, write, tmp_path, model, trees, output, message):
    outcome = cmtb("tune", model, write("mine.conllu", trees), "-o", tmp_path / output)
    assert outcome.status == 1 and message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.conllu"]


def test_a_stored_tuned_model_still_holds_its_untuned_one():
    path, trees = FORMATS / "tuned-1.tar.gz", list(map(in_own_style, TREES[:8]))
    learner = Tunable.open(path, Corrections(trees))
    first = load_with_config(SMALL).model
    assert learner.starts_again and learner.start.inventory == first.inventory
    assert all(map(torch.equal, learner.start.parameters(), first.parameters()))
    tree = load_parser(path).parse_words(TREES[0].words)
    assert (tree.tags[-1], tree.features[-1]) == ("STOP", "PunctType=Peri")
