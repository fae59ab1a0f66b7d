from dataclasses import replace

import pytest
from hypothesis import given

from cmtb_plugin.mixing.word_order import in_target_order, with_crossed
from tests.support import generators, tree_of, trees

HEAD_FIRST = tree_of("reads books", [0, 1], "root obj")
HEAD_LAST = tree_of("books reads", [2, 0], "obj root")


def arcs(tree):
    """Each word's head, label and tag, and whether it stands before its head."""
    names = ("", *tree.words)
    rows = zip(tree.words, tree.heads, tree.labels, tree.tags, strict=True)
    return {
        word: (names[head], label, tag, number < head)
        for number, (word, head, label, tag) in enumerate(rows, 1)
    }


@given(trees(), generators)
def test_the_chosen_words_change_sides_and_every_arc_stays(tree, generator):
    tree = replace(tree, words=tuple(str(number) for number in range(1, len(tree) + 1)))
    crossing = {n for n, head in enumerate(tree.heads, 1) if head and generator.random() < 0.5}
    assert arcs(with_crossed(tree, crossing)) == {
        word: (*arc, before != (int(word) in crossing))
        for word, (*arc, before) in arcs(tree).items()
    }


def test_english_in_hindi_order():
    labels = "nsubj aux root obj case obl punct"
    tree = tree_of("she has read books in bed .", [3, 3, 0, 3, 6, 3, 3], labels)
    assert " ".join(with_crossed(tree, {2, 4, 5, 6}).words) == "she bed in books read has ."


@pytest.mark.parametrize(
    ("first", "last", "share"),
    [(0, 0, 0), (900, 0, 0), (0, 900, 1), (450, 450, 0.5), (200, 800, 0.93)],
)
def test_a_label_takes_the_side_that_the_target_gives_it(first, last, share):
    found = in_target_order([HEAD_FIRST] * 1000, [HEAD_FIRST] * first + [HEAD_LAST] * last)
    assert found.count(HEAD_LAST) / 1000 == pytest.approx(share, abs=0.04)


def test_conjuncts_keep_their_order():
    target = [tree_of("b a", [2, 0], "conj root")] * 100
    source = tree_of("a b", [0, 1], "root conj")
    assert in_target_order([source], target) == [source]
