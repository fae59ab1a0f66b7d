import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.runtime.decoder import best_tree
from tests.support import chain, generators


def all_trees(length):
    for heads in itertools.product(range(length + 1), repeat=length):
        try:
            yield chain(length).as_tree(heads=heads).heads
        except CmtbError:
            continue


TREES = {length: np.array(list(all_trees(length))) for length in range(1, 6)}


@settings(max_examples=400)
@given(st.integers(1, 5), generators, st.sampled_from([2, 1000]), st.sampled_from([0, 500]))
def test_the_decoder_finds_the_best_single_rooted_tree(length, generator, spread, root_bonus):
    scores = generator.integers(spread, size=(length, length + 1)).astype(np.float32)
    scores[:, 0] += root_bonus
    heads, words = best_tree(scores), np.arange(length)
    assert heads.tolist() in TREES[length].tolist()
    assert scores[words, heads].sum() == scores[words, TREES[length]].sum(axis=1).max()


def test_a_long_sentence_of_nested_cycles_gives_a_tree():
    words = np.arange(1, 1501)[:, None]
    scores = -np.abs(words - np.arange(1501)).astype(np.float32) - (np.arange(1501) == 0) * 50
    heads = best_tree(scores)
    assert chain(1500).as_tree(heads=tuple(heads.tolist())).heads == chain(1500).heads
