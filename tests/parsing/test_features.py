import math
from dataclasses import replace

import numpy as np
import pytest

from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.parsing.features import learn_feature_tags, likely_features
from cmtb_plugin.parsing.glossed_columns import from_corpus
from cmtb_plugin.parsing.parser import Parser
from tests.parsing.fakes import RandomEngine, partial

FEATURES = ["Case=Erg", "Gender=Masc", "Number=Plur", "Number=Sing", "Tense=Past"]
SOURCES = {"sources": [{"language": "de"}, {"name": "stored without its language"}]}


def written(tag, probability=0.9, language=None, **card):
    scores = math.log(probability / (1 - probability)) + np.array([[0, 0, 0.01, 0, 0]])
    return likely_features(RandomEngine(features=FEATURES, **card), scores, [tag], language)[0]


def test_a_feature_goes_on_a_tag_that_can_have_it_with_its_best_value():
    assert written("NOUN") == "Case=Erg|Gender=Masc|Number=Plur"
    assert written("VERB") == "Gender=Masc|Number=Plur|Tense=Past"
    assert written("PUNCT") == written("NOUN", 0.49) == "_"


@pytest.mark.parametrize(
    "probability, expected", [(0.8, "Gender=Masc|Number=Plur"), (0.79, "Number=Plur"), (0.5, "_")]
)
def test_a_guess_from_other_languages_counts_as_far_as_treebanks_agree(probability, expected):
    # 63% of them give nouns a gender, and 98% a plural.
    assert written("NOUN", probability, report=SOURCES) == expected


def test_a_source_language_needs_no_guess():
    assert written("NOUN", 0.6, "de", report=SOURCES) == written("NOUN")


def test_the_users_trees_say_which_tags_have_which_features():
    trees = [partial("a b", tags=("ADP", "NOUN"), features=("Case=Abs", "_"))]
    learnt = learn_feature_tags(trees, {"Tense": ["NOUN"]})
    card = {"feature_tags": learnt, "corrected": ["a hash"], "report": SOURCES}
    assert [written(tag, **card) for tag in ("ADP", "NOUN", "VERB")] == [
        "Case=Erg",
        "Tense=Past",
        "_",
    ]
    without_features = learn_feature_tags([partial("a")])
    assert written("ADP", **card | {"feature_tags": without_features}) == "_"
    assert "Case=Erg" in written("ADP", **card | {"feature_tags": None})


def test_features_follow_the_tag_that_the_rules_choose():
    engine = RandomEngine(features=["Tense=Past"])
    sentences = [partial(f"a b c d e f {number}") for number in range(30)]
    trees = Parser(engine).parse_sentences(sentences)
    found = {pair for tree in trees for pair in zip(tree.tags, tree.features, strict=True)}
    assert {tag for tag, features in found if features != "_"} == {"VERB", "AUX"}


def test_a_gloss_gives_features_and_a_lemma_unless_the_user_has():
    engine = RandomEngine(features=[], glosses=from_corpus([], GlossTable()))
    misc = ("MSeg=kat-lar|MGloss=cat-PL",) * 2 + ("_",)
    sentence = partial("katlar katlar x", tags=("NOUN",) * 3, misc=misc)
    given = replace(sentence, features=("_", "Case=Nom", "_"), lemmas=("_", "own", "_"))
    (tree,) = Parser(engine).parse_sentences([given])
    assert (tree.features, tree.lemmas) == (("Number=Plur", "Case=Nom", "_"), ("kat", "own", "_"))
