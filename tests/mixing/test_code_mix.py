from fractions import Fraction
from math import ceil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.alignment.base import UNALIGNED, Alignment
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank
from cmtb_plugin.mixing.confidence import best_links, share_of
from cmtb_plugin.mixing.projection import project
from tests.support import alignment_of, generators, tree_of, trees

LANGUAGES = Languages("en", "sv")


def mixed(tree, translation, links, **settings):
    words = tuple(translation.split())
    if isinstance(links, dict):
        links = alignment_of(len(tree), len(words), links)
    return mix_treebank([tree], [words], [links], LANGUAGES, Mixing(**settings)).trees[0]


def arcs(tree):
    heads = ["ROOT", *tree.words]
    return [
        f"{w}<{x}<{heads[h]}" for w, x, h in zip(tree.words, tree.labels, tree.heads, strict=True)
    ]


HERON = tree_of("the heron waits here", [2, 3, 0, 3], "det nsubj root advmod", "DET NOUN VERB ADV")


def test_only_the_most_confident_words_are_substituted():
    links = {(1, 0): 0.7, (2, 1): 0.9, (3, 2): 0.8}
    tree = mixed(HERON, "hägern väntar här", links, ratio=0.5, delete=False)
    assert tree.words == ("the", "heron", "väntar", "här")
    assert (tree.heads, tree.labels, tree.tags) == (HERON.heads, HERON.labels, HERON.tags)
    assert tree.misc == ("Lang=en", "Lang=en", "Lang=sv", "Lang=sv")


def test_ties_go_to_the_earlier_word():
    tree = mixed(HERON, "hägern väntar", {(1, 0): 0.9, (2, 1): 0.9}, ratio=0.5, delete=False)
    assert tree.words == ("the", "hägern", "waits", "here")


def test_a_word_whose_best_link_is_null_is_never_inserted():
    assert mixed(HERON, "väntar ju", {(2, 0): 0.9, (3, 1): 0.4}, ratio=1).words == ("väntar",)


def test_by_the_papers_rule_a_confident_null_word_uses_up_a_place():
    links = {(1, 0): 0.7, (2, 1): 0.9, (3, 3): 0.8}
    case, settings = (HERON, "hägern väntar ju här", links), {"ratio": 0.75, "delete": False}
    assert mixed(*case, **settings).words == ("the", "hägern", "väntar", "här")
    assert mixed(*case, **settings, rank_all_words=True).words == ("the", "heron", "väntar", "här")


def test_several_words_on_one_are_siblings_and_the_most_confident_takes_the_children():
    links = {(0, 0): 0.9, (1, 1): 0.6, (1, 2): 0.8, (2, 3): 0.9}
    assert arcs(mixed(HERON, "den grå hägern väntar", links, ratio=1)) == [
        "den<det<hägern", "grå<nsubj<väntar", "hägern<nsubj<väntar", "väntar<root<ROOT",
    ]  # fmt: skip
    alone = mixed(HERON, "den grå hägern väntar", links, ratio=1, best_word_only=True)
    assert alone.words == ("den", "hägern", "väntar")


def test_siblings_of_the_root_attach_to_it():
    tree = mixed(HERON, "står väntar", {(2, 0): 0.6, (2, 1): 0.9}, ratio=1)
    assert arcs(tree) == ["står<dep<väntar", "väntar<root<ROOT"]


def test_the_least_retained_word_is_deleted_first():
    links = {(1, 0): 0.7, (0, 0): 0.2, (2, 1): 0.8, (3, 1): 0.1}
    tree = mixed(HERON, "hägern väntar", links, ratio=0.5, substitute=False)
    assert tree.words == ("the", "heron", "waits")


def test_the_children_of_a_deleted_word_pass_to_its_head():
    tree = mixed(HERON, "den väntar", {(0, 0): 0.9, (2, 1): 0.9}, ratio=1)
    assert arcs(tree) == ["den<det<väntar", "väntar<root<ROOT"]


def test_a_content_word_takes_the_place_of_a_deleted_root():
    source = tree_of("will go home", [2, 0, 2], "aux root advmod")
    tree = mixed(source, "ska hem", {(0, 0): 0.9, (2, 1): 0.9}, ratio=1)
    assert arcs(tree) == ["ska<aux<hem", "hem<root<ROOT"]


def test_each_span_of_target_words_is_reordered_by_itself():
    source = tree_of("a b c d e", [0, 1, 1, 1, 1])
    links = {(0, 4): 0.9, (1, 3): 0.9, (2, 2): 0.6, (3, 1): 0.9, (4, 0): 0.9}
    assert mixed(source, "E D C B A", links, ratio=0.8).words == tuple("BAcED")
    assert mixed(source, "E D C B A", links, ratio=1).words == tuple("EDCBA")
    assert mixed(source, "E D C B A", links, ratio=1, reorder=False).words == tuple("ABCDE")


def test_the_summary_counts_what_happened():
    links = alignment_of(4, 3, {(1, 0): 0.9, (1, 1): 0.9, (2, 2): 0.9})
    result = mix_treebank(
        [HERON, HERON], [("a", "b", "c"), ()], [links, UNALIGNED], LANGUAGES, Mixing(ratio=1)
    )
    assert result.trees[1].words == HERON.words
    assert result.summary() == (
        "2 sentences, 8 source words: 2 substituted by 3 target words, 2 deleted. "
        "Skipped, with no usable link: 1 sentence (2)."
    )


def test_shares_round_up_as_exact_arithmetic_does():
    for count in range(200):
        for percent in range(101):
            assert share_of(count, percent / 100) == ceil(count * Fraction(percent, 100))


@st.composite
def cases(draw):
    tree, length = draw(trees()), draw(st.integers(1, 8))
    cells = draw(generators).dirichlet([0.3] * (len(tree) + 1), length).T[1:]
    return tree, " ".join(f"f{j}" for j in range(length)), Alignment(cells, cells)


@given(cases(), st.floats(0, 1), st.lists(st.booleans(), min_size=3, max_size=3))
def test_the_result_is_one_tree_and_reordering_changes_no_arc(case, ratio, switches):
    settings = dict(zip(("substitute", "delete", "best_word_only"), switches, strict=True))
    moved, unmoved = (mixed(*case, ratio=ratio, reorder=way, **settings) for way in (True, False))
    assert moved.heads.count(0) == moved.labels.count("root") == 1
    assert len(moved.top_down()) == len(moved)
    assert sorted(arcs(moved)) == sorted(arcs(unmoved))


@given(cases())
def test_ratio_0_is_the_source_and_ratio_1_has_no_source_word(case):
    tree, _, alignment = case
    assert arcs(mixed(*case, ratio=0)) == arcs(tree)
    linked = [f"f{j}" for j in np.flatnonzero(alignment.posteriors.argmax(axis=1))]
    assert list(mixed(*case, ratio=1).words) == (linked or list(tree.words))


@given(cases(), st.integers(0, 10))
def test_ranking_all_words_is_lines_2_to_8_of_the_papers_algorithm(case, tenths):
    posteriors = case[2].posteriors
    ranked = sorted(range(len(posteriors)), key=lambda j: -posteriors[j].max())
    selected = ranked[: ceil(len(ranked) * Fraction(tenths, 10))]
    words = mixed(*case, ratio=tenths / 10, rank_all_words=True).words
    assert set(words) - set(case[0].words) == {f"f{j}" for j in selected if posteriors[j].argmax()}


@given(cases())
def test_best_links_are_the_maxima_of_the_posteriors(case):
    posteriors = case[2].posteriors
    for target, source, confidence in best_links(case[2]):
        assert posteriors[target].argmax() == source + 1
        assert posteriors[target].max() == pytest.approx(confidence)


def test_projection_keeps_all_words_and_the_confident_arcs():
    links = alignment_of(4, 4, {(1, 0): 0.9, (2, 1): 0.9, (3, 3): 0.6})
    words = ("hägern", "väntar", "ju", "här")
    whole, half = (project(HERON, words, links, share) for share in (1, 0.5))
    assert (whole.words, whole.heads) == (words, (2, 0, None, 2))
    assert whole.tags == ("NOUN", "VERB", "_", "ADV")
    assert (half.heads, half.labels) == ((2, 0, None, None), ("nsubj", "root", "_", "_"))
    assert project(HERON, words, UNALIGNED, 1) is None
