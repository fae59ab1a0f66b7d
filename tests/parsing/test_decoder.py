import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.decoder import decode_batch
from tests.support import chain, generators


def all_trees(length):
    for heads in itertools.product(range(length + 1), repeat=length):
        try:
            yield chain(length).as_tree(heads=heads).heads
        except CmtbError:
            continue


TREES = {length: np.array(list(all_trees(length))) for length in range(1, 6)}


def best_tree(scores):
    return decode_batch(scores[None], np.array([len(scores)]))[0]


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


@given(st.lists(st.integers(1, 5), min_size=1, max_size=20), generators)
def test_every_sentence_of_a_batch_gets_its_best_tree_whatever_the_padding(lengths, generator):
    scores = generator.normal(size=(len(lengths), max(lengths), max(lengths) + 1))
    found = decode_batch(scores, np.array(lengths))
    for heads, own, length in zip(found, scores, lengths, strict=True):
        best = TREES[length][own[np.arange(length), TREES[length]].sum(axis=1).argmax()]
        assert heads.tolist() == [*best, *[0] * (max(lengths) - length)]


@given(st.integers(1, 5), generators, st.sampled_from([0.2, 1]))
def test_scores_that_are_no_numbers_still_give_a_tree(length, generator, share):
    scores = generator.normal(size=(length, length + 1))
    scores[generator.random(scores.shape) < share] = np.nan
    assert best_tree(scores).tolist() in TREES[length].tolist()
