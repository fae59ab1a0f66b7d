"""With a stand-in for the base, which parses the translations and is lost in gloss lines."""

from dataclasses import replace

import pytest

from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting.ballots import ArcVote, Ballot, first_choice
from cmtb_plugin.voting.glossed_round import glossed_round
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.voters.glosses.links import Pair, link
from cmtb_plugin.voting.voters.glosses.marks import with_marks_attached
from cmtb_plugin.voting.voters.glosses.rules import rules_vote
from tests.glossed import CORPUS, HEADS, LABELS, glossed

glosses_in = View(gloss_table=GlossTable().to_json()).glosses


class Base:
    def vote(self, sentences, language, view=None):
        lost = Ballot([[]] * 5, [[ArcVote(0, "root", 0.5)], [], [], [], []])
        return [
            Ballot.of(Example.of(self.parse(s))) if language == "en" else lost for s in sentences
        ]

    def parse(self, sentence):
        return replace(
            sentence,
            tags=("DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"),
            heads=(2, 3, 0, 5, 3, 3),
            labels=("det", "nsubj", "root", "det", "obj", "punct"),
        )


def elected(sentences):
    data = LanguageData("xx", Segmenter("xx"), glossed=sentences)
    found = glossed_round(sentences, data, Base(), AutoSettings())
    return {(own.tags, own.heads, own.labels) for own, _, _ in found.examples}


def test_labels_translations_and_rules_find_the_trees():
    assert elected([s.without_tags() for s in CORPUS]) == {(CORPUS[0].tags, HEADS, LABELS)}


def test_the_linguists_parts_of_speech_stand_in_for_translations():
    own = ("n", "post", "n", "vt", "_")
    sentences = [replace(s.without_tags(), fine_tags=own, other_lines=()) for s in CORPUS]
    assert elected(sentences) == {(CORPUS[0].tags, HEADS, LABELS)}


@pytest.mark.parametrize(
    ("language", "line", "translation"),
    [
        ("en", "a/child-PL b/go_out-PST c/3SG", "He went children"),
        ("fr", "a/élève-PL b/aller-PST c/1SG", "Je vais élèves"),
        ("ru", "a/собака-PL b/писать-PST c/1SG", "Я написал собаки"),
    ],
)
def test_stems_link_in_any_order(language, line, translation):
    sentence, words = glossed(line), glossed(translation, tags="PRON VERB NOUN")
    (links,) = link([Pair(sentence, glosses_in(sentence), words)], language)
    assert (links > 0).tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]


def test_a_gloss_links_to_the_synonym_that_it_keeps_meeting():
    pairs = [
        Pair(
            s := glossed(f"a/hare b/{gloss}"),
            glosses_in(s),
            glossed(f"{word} rabbit", tags="ADJ NOUN"),
        )
        for gloss, word in [("tiny", "small"), ("huge", "big"), ("swift", "fast")]
    ]
    assert all((own > 0).tolist() == [[0, 0], [1, 0]] for own in link(pairs, "en"))


@pytest.mark.parametrize(
    ("line", "tags", "arcs"),
    [
        (
            "a/this b/dog c/=ERG d/=TOP e/fish f/take-CVB g/go-PST h/AUX",
            "DET NOUN ADP PART NOUN VERB VERB AUX",
            "2det 6nsubj 2case 2advmod 6obj 7advcl 0root 7aux",
        ),
        (
            "a/dog b/3SG.FUT c/take d/fish e/big f/in g/river h/child",
            "NOUN AUX VERB NOUN ADJ ADP NOUN NOUN",
            "3nsubj 3aux 0root 3obj 4amod 7case 3obl 7nmod",
        ),
    ],
)
def test_the_rules_take_their_sides_from_the_corpus(line, tags, arcs):
    sentence = glossed(line, tags=tags)
    subject = replace(sentence, heads=(3,) + (None,) * 7, labels=("nsubj",) + ("_",) * 7)
    ballot = rules_vote([Example.of(subject)] * 3, [glosses_in(sentence)] * 3)[0]
    assert " ".join("{}{}".format(*first_choice(votes)) for votes in ballot.arcs) == arcs


def test_a_mark_hangs_on_the_phrase_that_it_ends_or_the_conjunct_that_it_opens():
    sentence = glossed(
        "a b , c , d .",
        tags="NOUN VERB PUNCT VERB PUNCT VERB PUNCT",
        labels="nsubj advcl _ root _ conj _",
    )
    example = Example.of(replace(sentence, heads=(2, 4, None, 0, None, 4, None)))
    assert with_marks_attached(example).sentence.heads == (2, 4, 2, 0, 6, 4, 4)
