from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.tuning.corrections import sentence_key
from cmtb_plugin.tuning.holding_out import changes, counts_of, folds
from tests.support import DEV, tree_of

TREES = read_trees(DEV)


@given(st.lists(st.sampled_from(TREES[:12]), max_size=20), st.integers(0, 12), st.integers(0, 3))
def test_no_held_out_sentence_has_been_learnt_from(trees, old, seed):
    seen = set(map(sentence_key, TREES[:old]))
    held_out = []
    for fold in folds(trees, seen, seed):
        assert fold.training and fold.held_out
        assert len(fold.training) + len(fold.held_out) == len(trees)
        assert not set(fold.held_out) & {*fold.training, *TREES[:old], *held_out}
        held_out += fold.held_out
    assert set(held_out) == (set(trees) - set(TREES[:old]) if len(set(trees)) > 1 else set())


def test_one_fold_is_enough_for_many_trees():
    trees = [tree_of([f"w{number}"] * 10, range(10)) for number in range(300)]
    assert [len(fold.held_out) for fold in folds(trees, set(), 1)] == [60]


def test_scores_are_those_of_cmtb_score():
    wrong = [
        replace(tree, heads=tuple(range(len(tree))), tags=tree.tags[::-1]) if number % 2 else tree
        for number, tree in enumerate(TREES)
    ]
    found = changes(counts_of(TREES, wrong), counts_of(TREES, TREES))
    expected = score_trees(TREES, wrong, punctuation=True).named()
    for name, change in found.items():
        assert np.isclose(change.before, expected[name]) and change.after == 100
        assert change.is_clear and change.interval[0] < 100 - change.before < change.interval[1]


def test_what_a_tree_leaves_open_is_not_scored():
    parsed = tree_of("a b c", [2, 0, 2])
    gold = replace(Sentence.from_words(parsed.words), heads=(2, None, 1))
    counts = counts_of([gold], [parsed])
    assert changes(counts, counts) == {"UAS": (50, 50, None)}
