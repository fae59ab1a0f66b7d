from dataclasses import replace

import numpy as np

from cmtb_plugin.parsing.affixes import with_affixes
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.tuning.affixes import learn_affixes
from cmtb_plugin.voting.training_set import Example
from tests.parsing.fakes import FakeEngine, partial

STEMS = [first + second for first in ("ka", "mo", "ti", "ru") for second in ("lo", "pe", "sa")]


def example(stem):
    features = ("Number=Sing", "Number=Plur", "_")
    words = f"{stem} {stem}t {stem}t"
    return Example.of(partial(words, tags=("NOUN", "NOUN", "VERB"), features=features))


EXAMPLES = list(map(example, STEMS))


def test_many_words_overrule_the_network_on_a_new_stem_and_a_few_do_not():
    def numbers(examples):
        engine = FakeEngine()
        engine.card = replace(engine.card, affixes=learn_affixes(examples))
        tree = Parser(engine).parse_words(["vene", "venet", "venet"], ["NOUN", "NOUN", "VERB"])
        return [cell.replace("NumType=Card", "").strip("|") for cell in tree.features]

    assert numbers(EXAMPLES * 40) == ["Number=Sing", "Number=Plur", ""]
    assert numbers(EXAMPLES[:1]) == ["Number=Sing"] * 3


def test_a_feature_that_the_trees_lack_keeps_the_network_s_score():
    features, affixes = ["Case=Ill", "Number=Plur"], learn_affixes(EXAMPLES)
    ((unknown, known),) = with_affixes(np.full((1, 2), -1.0), features, affixes, ["at"], ["NOUN"])
    assert unknown == -1 < known


def test_the_model_of_more_words_stays_and_unannotated_words_teach_nothing():
    larger = learn_affixes(EXAMPLES)
    assert learn_affixes(EXAMPLES[:3], larger) is larger
    assert learn_affixes([Example.of(partial("kalo", tags=("NOUN",)))]) is None
