from collections import Counter

import numpy as np
import pytest
from cmtb_plugin.voting.parses import Parse
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.election import Ballot, elect_arcs, elect_tags, tag_votes, tags_by_type
from tests.support import alignment_of, generators, tree_of, trees

ENGLISH = tree_of("the cat sleeps", [2, 3, 0], "det nsubj:x root", "DET NOUN VERB")
TARGET = Sentence.from_words(["dafay", "nelaw", "muus", "mi"])
LINKS = {(0, 3): 1, (1, 2): 1, (2, 1): 1}


def ballot(tree=ENGLISH, links=LINKS):
    return Ballot.through(alignment_of(3, 4, links), Parse.sure(tree))


def test_a_lone_parse_goes_through_its_links():
    sentence, weights = elect_arcs(TARGET, [ballot()])
    assert sentence.heads == (None, 0, 2, 3)
    assert sentence.labels == (BLANK, "root", "nsubj", "det")
    assert weights[1:] == (1, 1, 1)


def test_the_majority_wins_and_its_share_is_the_weight():
    other = tree_of("the cat sleeps", [3, 3, 0], "advmod obj root")
    sentence, weights = elect_arcs(TARGET, [ballot(other), ballot(), ballot()])
    assert (sentence.heads[3], sentence.labels[2:]) == (3, ("nsubj", "det"))
    assert weights[2:] == pytest.approx((1, 2 / 3))


def test_a_parse_of_the_sentence_itself_gives_unlinked_words_a_head():
    own = Parse.sure(tree_of(TARGET.words, [2, 0, 2, 2], "aux root obj obj"))
    sentence, _ = elect_arcs(TARGET, [ballot(), Ballot.direct(own, 0.5)])
    assert (sentence.heads, sentence.labels) == ((2, 0, 2, 3), ("aux", "root", "nsubj", "det"))


def test_an_unlinked_word_gets_the_tag_that_it_has_elsewhere():
    votes = tag_votes([ballot()])
    by_type = tags_by_type([(TARGET.words, votes), (["Dafay"], [Counter(AUX=0.5)])])
    assert elect_tags(TARGET.words, votes, by_type) == ("AUX", "VERB", "NOUN", "DET")
    assert elect_tags(TARGET.words, votes, {})[0] == BLANK


@given(st.lists(trees(5), min_size=1, max_size=3), st.integers(1, 5), generators)
def test_any_votes_give_a_forest_whose_weights_are_the_plain_sums(sources, length, generator):
    ballots = [
        Ballot(Parse(tree, generator.random(len(tree))), generator.random((len(tree), length)) ** 3)
        for tree in sources
    ]
    sentence, weights = elect_arcs(Sentence.from_words(["w"] * length), ballots)
    assert sentence.heads.count(0) <= 1
    for word, head in enumerate(sentence.heads):
        above, steps = head, 0
        while above:
            above, steps = sentence.heads[above - 1], steps + 1
            assert steps <= length
        if head is not None:
            total = 0
            for (tree, confidence), links, _ in ballots:
                for source, up in enumerate(tree.heads):
                    to_head = links[up - 1, head - 1] if up and head else up == head
                    total += confidence[source] * links[source, word] * to_head
            assert np.isclose(weights[word], total / len(ballots), atol=1e-4)
