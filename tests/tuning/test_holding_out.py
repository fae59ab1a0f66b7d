from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.tuning.corrections import sentence_key
from cmtb_plugin.tuning.holding_out import folds
from tests.support import DEV, tree_of

TREES = read_trees(DEV)


@given(st.lists(st.sampled_from(TREES[:12]), max_size=20), st.integers(0, 12), st.integers(0, 3))
def test_each_new_sentence_is_held_out_once_with_its_copies(trees, old, seed):
    seen = set(map(sentence_key, TREES[:old]))
    held_out = []
    for fold in folds(trees, seen, seed):
        assert 0 < len(fold) < len(trees) and fold == [tree for tree in trees if tree in fold]
        assert not set(fold) & {*TREES[:old], *held_out}
        held_out += fold
    assert set(held_out) == (set(trees) - set(TREES[:old]) if len(set(trees)) > 1 else set())


def test_one_fold_is_enough_for_many_trees():
    trees = [tree_of([f"w{number}"] * 10, range(10)) for number in range(300)]
    assert list(map(len, folds(trees, set(), 1))) == [60]
