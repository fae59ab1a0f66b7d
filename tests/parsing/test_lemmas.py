import json

import pytest

from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.lemmas import learn_lemmas, lemma_of
from cmtb_plugin.parsing.parser import Parser
from tests.parsing.fakes import FakeEngine, partial


def lemmatised(words, lemmas, tag):
    return partial(words, lemmas=tuple(lemmas.split()), tags=(tag,) * len(words.split()))


TREES = [
    lemmatised("cats Dogs ponies cities heron mice", "cat dog pony city heron mouse", "NOUN"),
    lemmatised("gesagt gefragt gelacht sagen went", "sagen fragen lachen sagen go", "VERB"),
    lemmatised("Oslo", "Oslo", "PROPN"),
]
LEARNT = json.loads(json.dumps(learn_lemmas(TREES)))


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("Went", "VERB", "go"),
        ("Rats", "NOUN", "rat"),
        ("ladies", "NOUN", "lady"),
        ("baron", "NOUN", "baron"),
        ("gemacht", "VERB", "machen"),
        ("Paris", "PROPN", "Paris"),
        ("s", "NOUN", "s"),
        ("rats", "ADJ", "rats"),
    ],
)
def test_known_words_are_looked_up_and_others_edited(form, tag, lemma):
    assert lemma_of(LEARNT, form, tag) == lemma


def test_new_trees_add_to_the_start_and_overrule_it():
    assert learn_lemmas([partial("no lemmas")]) is None
    assert learn_lemmas([partial("no lemmas")], LEARNT) == LEARNT
    later = learn_lemmas([lemmatised("went went went", "wend wend x", "VERB")], LEARNT)
    assert (lemma_of(later, "went", "VERB"), lemma_of(later, "mice", "NOUN")) == ("wend", "mouse")
    assert lemma_of(LEARNT, "went", "VERB") == "go"


def test_parsing_fills_only_missing_lemmas_by_given_or_predicted_tags():
    sentence = partial("rats went cats", lemmas=("_", "_", "mine"), tags=("_", "VERB", "_"))
    (tree,) = Parser(FakeEngine(card=Card(lemmas=LEARNT))).parse_sentences([sentence])
    assert tree.lemmas == ("rat", "go", "mine")
