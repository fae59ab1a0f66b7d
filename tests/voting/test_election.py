from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import Ballot, TagVote
from cmtb_plugin.voting.election import elect
from tests.support import alignment_of, generators, tree_of, trees
from tests.voting.fakes import sure

ENGLISH = tree_of("the cat sleeps", [2, 3, 0], "det nsubj:x root", "DET NOUN VERB")
TARGET = Sentence.from_words(["dafay", "nelaw", "muus", "mi"])
LINKS = {(0, 3): 1, (1, 2): 1, (2, 1): 1}


def carried(tree=ENGLISH):
    return sure(tree).through(alignment_of(3, 4, LINKS).mean)


def elected(*ballots):
    return elect([TARGET], [list(ballots)])[0]


def test_a_lone_parse_goes_through_its_links():
    sentence, weights, _ = elected(carried())
    assert sentence.heads == (None, 0, 2, 3)
    assert sentence.labels == (BLANK, "root", "nsubj", "det")
    assert (sentence.tags, weights.arcs) == ((BLANK, "VERB", "NOUN", "DET"), (0, 1, 1, 1))


def test_the_majority_wins_and_its_share_is_the_weight():
    other = tree_of("the cat sleeps", [3, 3, 0], "advmod obj root")
    sentence, weights, _ = elected(carried(other), carried(), carried())
    assert (sentence.heads[3], sentence.labels[2:]) == (3, ("nsubj", "det"))
    assert weights.arcs[2:] == pytest.approx((1, 2 / 3))


def test_a_parse_of_the_sentence_itself_gives_unlinked_words_a_head():
    own = sure(tree_of(TARGET.words, [2, 0, 2, 2], "aux root obj obj"))
    sentence = elected(carried(), own.weighing(0.5)).sentence
    assert (sentence.heads, sentence.labels) == ((2, 0, 2, 3), ("aux", "root", "nsubj", "det"))


def test_a_vote_on_tags_alone_takes_nothing_from_the_arcs_and_counts_without_a_head():
    sentence, weights, _ = elected(carried(), Ballot(tags=[[TagVote("AUX", 1)], [], [], []]))
    assert (sentence.tags[0], sentence.heads[0], weights.arcs) == ("AUX", None, (0, 1, 1, 1))
    assert weights.tags[0] > 0.4


def test_an_unlinked_word_gets_the_tag_that_it_has_elsewhere():
    other = Sentence.from_words(["Dafay"])
    found = elect([TARGET, other], [[carried()], [Ballot(tags=[[TagVote("AUX", 0.5)]])]])
    assert found[0].sentence.tags == ("AUX", "VERB", "NOUN", "DET")


def test_features_are_unknown_where_no_voter_for_the_tag_has_a_say():
    features = ("_", "Case=Nom|Gender=Masc|Number=Sing", "Tense=Pres")
    own = replace(tree_of(TARGET.words, [2, 0, 2, 3]), features=("Mood=Ind",) * 4)
    tags = Ballot(tags=[[TagVote("AUX", 1)], [], [], []])
    sentence, weights, _ = elected(
        carried(replace(ENGLISH, features=features)), tags, sure(own, 0.1)
    )
    assert sentence.features == (BLANK, "Tense=Pres", "Number=Sing", BLANK)
    assert [weight > 0 for weight in weights.features] == [False, True, True, True]


@given(st.lists(trees(5), min_size=1, max_size=3), st.integers(1, 5), generators)
def test_any_votes_give_a_forest_whose_weights_are_the_plain_sums(sources, length, generator):
    # Strong enough that no vote is dropped, and so weak that none is scaled down.
    links = [generator.choice([0, 0.15, 0.2], (len(tree), length)) for tree in sources]
    ballots = [sure(tree, 8).through(own) for tree, own in zip(sources, links, strict=True)]
    sentence, weights, _ = elect([Sentence.from_words(["w"] * length)], [ballots])[0]
    assert sentence.heads.count(0) <= 1
    for word, head in enumerate(sentence.heads):
        above, steps = head, 0
        while above:
            above, steps = sentence.heads[above - 1], steps + 1
            assert steps <= length
        if head is not None:
            total = 0
            for tree, own in zip(sources, links, strict=True):
                for source, up in enumerate(tree.heads):
                    to_head = own[up - 1, head - 1] if up and head else up == head
                    total += 8 * own[source, word] * to_head
            assert np.isclose(weights.arcs[word], total / len(ballots), atol=1e-4)
