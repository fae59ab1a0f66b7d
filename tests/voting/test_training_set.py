from dataclasses import replace

import numpy as np
import pytest

from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.training_set import (
    Attachments,
    Example,
    TrainingSet,
    Weights,
    cached_training_set,
    read_examples,
    shown,
)
from tests.support import tree_of

TREE = tree_of("muus mi nelaw", [3, 1, 0])
EXAMPLE = Example(TREE, Weights((0.5, 0.25, 1.0), (1.0, 1.0, 1.0), (0.0, 0.75, 0.0)), 4)
TEXT = format_conllu(EXAMPLE.as_sentence())


def test_an_example_is_read_back_as_it_was_written(write):
    (found,) = read_examples(write("trees.conllu", TEXT))
    assert found[1:] == EXAMPLE[1:] and found.sentence.heads == TREE.heads
    assert format_conllu(found.as_sentence()) == TEXT
    assert Example.of(TREE).as_sentence() == TREE


def test_a_word_whose_weight_a_user_has_removed_counts_in_full(write):
    edited = TEXT.replace("Weight=0.50|", "").replace("0.25", "0,3")
    assert read_examples(write("trees.conllu", edited))[0].weights.arcs == (1, 0.3, 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.25", "-1", "line 3: Weight is '-1'"),
        ("0.75", "nan", "line 3: FeatWeight is 'nan'"),
        ("= 4", "= many", "repeats is 'many'"),
    ],
)
def test_a_bad_weight_is_named(old, new, message, write):
    with pytest.raises(CmtbError, match=message):
        read_examples(write("trees.conllu", TEXT.replace(old, new)))


def test_only_a_sentence_with_some_feature_teaches_that_a_word_has_none():
    assert Weights.of(TREE).features == (0, 0, 0)
    assert Weights.of(replace(TREE, features=("Number=Sing", "_", "_"))).features == (1, 1, 1)


def test_a_small_set_is_repeated_unless_it_teaches_nothing():
    assert len(shown(TrainingSet([EXAMPLE]).at_least(120).examples)) == 40
    idle = Example(TREE, Weights(*[(0.0,) * 3] * 3))
    assert len(shown(TrainingSet([idle]).at_least(120).examples)) == 1


def test_a_cached_set_keeps_its_attachments(cache):
    view, table = View(glossary={"mi": "the"}, glosses_alone=True), np.ones((2, 2), np.float32)
    built = TrainingSet([EXAMPLE], Attachments(view=view, spelling=table, card={"report": {}}))
    for build in (lambda: built, None):
        found = cached_training_set(["key"], build)
        assert found.examples[0][1:] == EXAMPLE[1:] and found.attachments.view == view
        assert found.attachments.spelling.tolist() == table.tolist()
