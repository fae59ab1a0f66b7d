from dataclasses import replace

import numpy as np
import pytest
from udtools import udeval

from cmtb_plugin.corpus.conll import read_trees, write_conllu
from cmtb_plugin.corpus.links import Links
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.link_scores import score_link_files, score_links
from cmtb_plugin.evaluation.parse_scores import score_files, score_trees
from cmtb_plugin.paper.results import summarize
from cmtb_plugin.paper.significance import f_score, paired_bootstrap
from tests.support import CLEAN, DEV, tree_of

GOLD = tree_of(
    "my cat + sleeps .",
    [2, 4, 4, 0, 4],
    "nmod:poss nsubj dep root punct",
    "PRON NOUN SYM VERB PUNCT",
)
FOUND = tree_of(GOLD.words, [2, 4, 2, 0, 2], "nmod obj dep root punct", "DET NOUN SYM VERB PUNCT")


def test_only_punctuation_is_left_out():
    scores = score_trees([GOLD], [FOUND])
    assert (scores.uas, scores.las, scores.las_full, scores.upos) == (75, 50, 25, 80)


def test_other_words_are_scored_by_f1():
    found = tree_of(
        "my cat +sleeps .", [2, 3, 0, 3], "nmod nsubj root punct", "PRON NOUN VERB PUNCT"
    )
    scores = score_trees([GOLD], [found])
    assert (scores.uas, scores.las, scores.las_full) == pytest.approx((200 / 7, 200 / 7, 0))
    assert scores.words == pytest.approx(600 / 9)


@pytest.mark.parametrize("retokenized", [False, True])
def test_with_punctuation_the_scores_are_udeval_s(retokenized, tmp_path):
    generator, spoilt = np.random.default_rng(0), []
    for tree in read_trees(DEV):
        root = tree.heads.index(0) + 1
        heads = tuple(root if head and generator.random() < 0.3 else head for head in tree.heads)
        labels = tuple("obj" if generator.random() < 0.2 else label for label in tree.labels)
        first, second, *rest = tree.words
        words = (first + second[0], second[1:], *rest) if retokenized and second[1:] else tree.words
        spoilt.append(replace(tree, words=words, heads=heads, labels=labels))
    write_conllu(spoilt, tmp_path / "found")
    theirs = udeval.evaluate(*(udeval.load_conllu_file(p) for p in (DEV, tmp_path / "found")))
    ours = score_files(DEV, tmp_path / "found", punctuation=True).named()
    assert 20 < ours["LAS"] < ours["UAS"] < 95
    for name in ("UAS", "LAS", "UPOS", "Words"):
        assert ours[name] == pytest.approx(100 * theirs[name].f1)


def test_files_with_different_text_are_refused(tmp_path):
    write_conllu([GOLD], tmp_path / "other")
    with pytest.raises(CmtbError, match="do not hold the same text"):
        score_files(DEV, tmp_path / "other")


def test_link_scores(write):
    gold, found = write("gold", "0-0 1-1 2p2 3-3\n"), write("found", "0-0 2-2 4-4 4-5\n")
    scores = score_link_files(gold, found)
    assert (scores.precision, scores.recall, scores.aer) == pytest.approx((50, 100 / 3, 400 / 7))
    assert score_link_files(gold, found, write("scope", "0 1 2 3\n")).precision == 100


def test_a_summary_counts_by_tag_and_length():
    summary = summarize([GOLD], [FOUND])
    assert summary["groups"] == [[4], [3], [2], [1]]
    assert summary["lengths"]["1"] == [2, 2, 0]
    assert (f_score([summary], "tags", "VERB"), f_score([summary], "tags", "NOUN")) == (100, 0)


def test_the_bootstrap_interval_is_near_the_normal_one():
    generator = np.random.default_rng(0)
    words, ours, theirs = np.full(100, 200), *generator.binomial(200, [[0.8], [0.75]], (2, 100))
    sides = [[[{"groups": [words, side, side, side]}]] for side in (ours, theirs)]
    gains = (ours - theirs) / 2
    error = 1.96 * gains.std() / 10
    expected = gains.mean(), gains.mean() - error, gains.mean() + error
    assert paired_bootstrap(*sides, "LAS") == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize(
    "score",
    [
        lambda: score_trees([], []),
        lambda: score_trees([GOLD], []),
        lambda: score_trees([], [GOLD]),
        lambda: score_links([], []),
        lambda: score_links([Links(frozenset(), frozenset())], []),
    ],
)
def test_scoring_nothing_is_a_mistake_of_the_user(score):
    with pytest.raises(CmtbError):
        score()


@pytest.mark.parametrize(("usual", "other"), [("root", "ROOT"), ("obj", "dobj"), ("DET", "det")])
def test_a_label_or_tag_of_another_set_is_named_with_its_file(usual, other, write, caplog):
    clean, odd = write("clean", CLEAN), write("odd", CLEAN.replace(usual, other))
    score_files(odd, odd)
    score_files(clean, write("subtyped", CLEAN.replace("nsubj", "csubj:own")))
    assert not caplog.messages
    score_files(clean, odd)
    score_files(odd, clean)
    assert [text.startswith(str(odd)) and f": {other} (" in text for text in caplog.messages] == [
        True,
        True,
    ]
