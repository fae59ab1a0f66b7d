from collections import Counter

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.voting.particles import Role, find_particles, with_particles
from cmtb_plugin.voting.training_set import Example
from tests.support import tree_of

TAGS = ["NOUN", "_", "PRON", "_", "VERB"]
SENTENCE = Sentence.from_words(["muus", "mi", "mu", "di", "nelaw"], TAGS)
VOTES = [Counter({tag: 0.9} if tag != "_" else {"ADP": 0.1}) for tag in TAGS]


def test_frequent_unlinked_words_get_the_role_of_their_place():
    found = find_particles([SENTENCE] * 20, [VOTES] * 20)
    assert found == {"mi": Role("DET", -1), "di": Role("AUX", 1)}
    assert not find_particles([SENTENCE] * 5, [VOTES] * 5)


def test_a_particle_joins_its_host_unless_that_occurrence_is_firmly_linked():
    tree = tree_of(SENTENCE.words, [4, 5, 5, 5, 0], tags=" ".join(TAGS))
    example = Example.of(Sentence(**vars(tree)))
    roles = {"mi": Role("DET", -1), "di": Role("AUX", 1), "mu": Role("AUX", 1)}
    sentence = with_particles(example, VOTES, roles).sentence
    assert sentence.tags == ("NOUN", "DET", "PRON", "AUX", "VERB")
    assert sentence.heads == (None, 1, 5, 5, 0)
    assert sentence.labels == ("dep", "det", "dep", "aux", "root")
