import json
import math
from dataclasses import replace

import pytest

from cmtb_plugin import loading
from cmtb_plugin.annotation.reviewing import disputes
from cmtb_plugin.annotation.validating import _EXPLANATIONS, validate
from cmtb_plugin.parsing.parser import Parser
from tests.parsing.fakes import FakeEngine, RandomEngine
from tests.parsing.test_valid_trees import sentences, unruled

FAULTY = """
    # sent_id = s1
    # text = vi ser dem
    1 vi _ PRON _ _ 2 nsubj _ _
    2 ser _ VERB _ _ 0 root _ _
    3 dem _ PRON _ _ 2 nsubj _ _

    # sent_id = s2
    # text = del ja
    1-2 del _ _ _ _ _ _ _ _
    1 de _ _ _ _ _ _ _ _
    2 el _ NOUN _ _ 3 det _ _
    3 ja _ _ _ _ _ _ _ _

    # sent_id = s3
    # text = a b
    1 a _ X _ _ 0 root _ _
    2 b _ X _ _ 0 root _ _
"""


@pytest.fixture
def engine(monkeypatch):
    engine = FakeEngine()
    monkeypatch.setattr(loading, "load_parser", lambda *_, **options: Parser(engine))
    return engine


@pytest.fixture
def trees(write):
    def trees(text):
        lines = (line.strip() for line in text.strip().splitlines())
        rows = (x if x.startswith("#") else x.replace(" ", "\t") for x in lines)
        return write("mine.conllu", "\n".join(rows) + "\n\n")

    return trees


def test_review_lists_the_firmest_disputes_with_their_places(cmtb, engine, trees):
    engine.noise = 0
    engine.arcs = {("ser", 0): 30, ("vi", 2): 30, ("dem", 2): 3, ("nu", 2): 30, ("ja", 2): 30}
    engine.labels = {("vi", 2, "nsubj"): 30, ("dem", 2, "obj"): 9}
    engine.labels |= {("nu", 2, "obl:mod"): 30, ("ja", 2, "obl:mod"): 30}
    text = """
        # sent_id = s1
        1 vi _ _ _ _ 2 obj _ _
        2 ser _ _ _ _ 0 root _ _
        3 dem _ _ _ _ 1 _ _ _
        4 nu _ _ _ _ 2 clf _ _
        5 ja _ _ _ _ _ _ _ _
    """
    path = trees(text)
    label, head = json.loads(cmtb("review", "model", path, "--json").out)
    assert (label["file"], label["line"], label["sent_id"]) == (str(path), 2, "s1")
    assert label["model"] == {"head": 2, "head_word": "ser", "label": "nsubj"}
    assert (head["word"], head["model"]["head"]) == ("dem", 2)
    assert head["odds"] == round(math.exp(3), 1)
    row = cmtb("review", "model", path, "-n", 1).out.splitlines()[-1]
    assert " ".join(row.split()) == f"1,000,000,000 {path}:2 s1 1 vi obj of 2 ser nsubj of 2 ser"
    assert "olb of 2 ser" in cmtb("review", "model", trees(text.replace("clf", "olb"))).out


def test_review_explains_each_error_at_its_line_and_a_gap_is_none(cmtb, engine, trees):
    path = trees(FAULTY)
    outcome = cmtb("review", "model", path)
    first, second, third = outcome.out.partition("\n\n")[0].splitlines()
    assert first.startswith(f"{path}, line 4: “ser” (2) has more than one subject: “vi” (1), “dem”")
    assert second.startswith(f"{path}, line 11: “el” (2) is tagged NOUN, but the label det is")
    assert third.startswith(f"{path}, line 16: Several words have HEAD 0.")
    assert "validator: 3." in outcome.err
    assert first in cmtb("review", "model", path, "--json").err


def test_only_an_untuned_model_says_that_it_is_no_judge(cmtb, engine, trees):
    engine.arcs = {("dem", 1): 30}
    assert "no judge" in cmtb("review", "model", trees(FAULTY)).err
    engine.card = replace(engine.card, corrected=["a hash"])
    assert "no judge" not in cmtb("review", "model", trees(FAULTY)).err


@pytest.mark.parametrize(
    "tags, record", [("_ _ _", False), ("X NOUN PUNCT", False), ("_ NOUN _", True)]
)
def test_a_model_disputes_nothing_in_its_own_parse(tags, record):
    engine = RandomEngine()
    given = [replace(s, tags=tuple(tags.split()) * 3) for s in sentences([9] * 6)]
    parses = Parser(engine, record=record).parse_sentences(given)
    assert disputes(engine, parses, "sv") == []
    assert len(disputes(RandomEngine(spread=-3), parses, "sv")) > 20


def test_errors_of_syntax_are_all_put_in_plain_words():
    trees = [unruled(RandomEngine(), sentence) for sentence in sentences([15] * 30)]
    found = {problem.rule for problem in validate(trees) if problem.is_error}
    assert len(found) > 25 and found <= set(_EXPLANATIONS)
