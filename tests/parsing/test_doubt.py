from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.doubt import stated_probabilities
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.tuning.calibration import Calibration, calibration_error
from tests.parsing.fakes import LABELS, FakeEngine, partial

SURE = {("a", 0): 50, ("b", 1): 50, ("c", 1): 50}
SURE_LABELS = {("b", 1, "obj"): 50, ("c", 1, "nsubj"): 50}


def parsed(sentence, engine, **options):
    return Parser(engine, probabilities=True, **options).parse_sentences([sentence])[0]


def test_probabilities_are_tempered_by_the_card():
    engine = FakeEngine(card=Card(arc_temperature=2.0, label_temperature=3.0))
    tree = parsed(partial("a b c d"), engine)
    arcs, labels = engine.tables(tree)
    for word, head in enumerate(tree.heads):
        label = LABELS.index(tree.labels[word])
        of_head = softmax(arcs[word] / 2)[head]
        of_label = softmax(labels[word, head, 1:] / 3)[label - 1] if head else of_head
        assert float(tree.misc_value(word, "ArcProb")) == pytest.approx(of_head, abs=1e-4)
        assert float(tree.misc_value(word, "LabelProb")) == pytest.approx(of_label, abs=1e-4)


def test_our_marks_are_replaced_and_the_users_stay():
    comments = ((0, "# highlight deprels = 1"), (0, "# note = odd"), (0, "# highlight tokens = 2"))
    sentence = partial("a b c", other_lines=comments, misc=("Gloss=x", "_", "_"))
    unsure = FakeEngine(SURE, {("b", 1, "obj"): 50}, noise=0)
    first = parsed(sentence, unsure)
    assert first.other_lines == (*comments[1:], (0, "# highlight deprels = 1 3"))
    assert first.misc[0] == "Gloss=x|ArcProb=1.0000|LabelProb=1.0000"
    assert parsed(first, unsure) == first
    assert set(parsed(first, FakeEngine(SURE, SURE_LABELS)).other_lines) == set(comments)


def test_the_least_sure_third_is_marked_and_a_plain_parse_leaves_no_doubt():
    sentence = partial("a b c d e f", misc=("Gloss=x", *"_____"))
    tree = parsed(sentence, FakeEngine(noise=0.3))
    sure = np.prod([stated_probabilities(tree, key) for key in ("ArcProb", "LabelProb")], axis=0)
    assert max(sure) < 0.25
    assert tree.comment("highlight deprels").split() == sorted(map(str, sure.argsort()[:2] + 1))
    for marks in (tree.other_lines, ((0, "# highlight deprels = 1 2 3 4 5 6"),)):
        (again,) = Parser(FakeEngine()).parse_sentences([replace(tree, other_lines=marks)])
        assert (again.misc, again.other_lines) == (sentence.misc, ())


def test_what_the_user_gave_is_not_in_doubt():
    tree = parsed(partial("a b c", [0, 1, 1], "root obj _"), FakeEngine(noise=0), keep=True)
    assert stated_probabilities(tree, "ArcProb") == [1, 1, 1]
    assert stated_probabilities(tree, "LabelProb") == [1, 1, 0.25]
    assert tree.comment("highlight deprels") == "3"


def test_unused_subtypes_give_their_probability_to_the_universal_label():
    likely = {("b", 1, "obj"): 9.5, ("b", 1, "obl:mod"): 9, ("b", 1, "obl:arg"): 9}
    engine = FakeEngine(SURE, likely, noise=0)
    assert parsed(partial("a b"), engine).labels == ("root", "obj")
    engine.card = Card(unused_labels=["obl:mod", "obl:arg", "nmod:poss"])
    tree = parsed(partial("a b"), engine)
    assert tree.labels == ("root", "obl")
    assert tree.misc_value(1, "LabelProb") == f"{softmax([0, 9.5, 9, 9])[2:].sum():.4f}"


def test_fitting_finds_the_temperatures_that_made_the_gold_arcs(without_rules):
    engine, generator, gold = FakeEngine(noise=6), np.random.default_rng(0), []
    sentences = [partial(f"a b c d {number}") for number in range(500)]
    for tree in Parser(engine).parse_sentences(sentences):
        arcs, labels = engine.tables(tree)
        heads = [generator.choice(6, p=softmax(row / 3)) for row in arcs]
        names = [
            generator.choice(LABELS[1:], p=softmax(row[head, 1:] / 6)) if head else "_"
            for row, head in zip(labels, tree.heads, strict=True)
        ]
        gold.append(partial(" ".join(tree.words), [None, *heads[1:]], " ".join(names)))

    def temperatures(trees):
        calibration = Calibration()
        calibration.add(engine, trees, "sv")
        return calibration.temperatures()

    assert temperatures(gold) == pytest.approx((3, 6), rel=0.15)
    unknown = [replace(sentence, labels=("_",) * 5) for sentence in gold[:20]]
    assert temperatures(unknown)[1] == 1
    assert temperatures([]) == (1, 1)


def test_calibration_error_weighs_each_bin_by_its_cases():
    found = calibration_error([1.0, 0.9, 0.95, 0.25], [True, False, True, True])
    assert found == pytest.approx(3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.75)
    with pytest.raises(CmtbError, match="0 probabilities"):
        calibration_error([], [])
