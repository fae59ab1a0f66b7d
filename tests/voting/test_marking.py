import random
from dataclasses import replace

import pytest

from cmtb_plugin.voting.marking import with_marked_features
from cmtb_plugin.voting.training_set import Example
from tests.support import tree_of


@pytest.mark.parametrize("suffix", ["s", ""])
def test_a_feature_stays_only_if_the_words_show_it(suffix):
    generator, examples = random.Random(0), []
    for _ in range(300):
        is_plural = generator.random() < 0.3
        noun = generator.choice(["muus", "xaj", "nag"]) + suffix * is_plural
        tree = tree_of([noun, "ñaar", "nelaw"], [3, 1, 0], tags="NOUN NUM VERB")
        number = "Number=Plur" if is_plural else "Number=Sing"
        examples.append(Example.of(replace(tree, features=(number, "NumType=Card", "Voice=Act"))))
    for before, after in zip(examples, with_marked_features(examples), strict=True):
        number = before.sentence.features[0] if suffix else "_"
        assert after.sentence.features == (number, "NumType=Card", "_")
