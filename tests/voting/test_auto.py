import random
from dataclasses import replace

import pytest

from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import universal_label
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting import auto
from cmtb_plugin.voting.auto import auto_training_set
from cmtb_plugin.voting.settings import AutoSettings
from tests.support import chain
from tests.voting.fakes import ENTRIES, PAIRS, TREES, ByHeart, Counting, cipher, enciphered, sure

GOLD = {cipher(tree.words): enciphered(tree) for tree in TREES}
TEXT = [pair.target for pair in PAIRS]


def built(base=None, settings=None, own_trees=(), **resources):
    data = LanguageData("xx", Segmenter("xx"), **resources)
    return auto_training_set(data, base or ByHeart(), AutoSettings(**settings or {}), own_trees)


def share_recovered(found):
    right = [
        (own.heads[n], own.tags[n]) == (GOLD[own.words].heads[n], GOLD[own.words].tags[n])
        for own in found.sentences()
        for n in range(len(own))
    ]
    assert len(right) > 2000
    return sum(right) / len(right)


def method(found):
    return " ".join(found.attachments.card["report"]["method"])


@pytest.mark.parametrize("code_mixing", [True, False])
def test_the_trees_of_a_cipher_are_recovered(code_mixing):
    # The stand-in knows a sentence only if all its words are glossed, which takes the word list.
    settings = {"code_mixing": code_mixing}
    found = built(None, settings, pairs={"en": PAIRS}, entries={"en": ENTRIES})
    assert share_recovered(found) > 0.95
    assert found.attachments.view.glossary.get("ehtu") == ("the" if code_mixing else None)
    assert found.attachments.card["scripts"] == ["Latn"]


def test_a_base_that_no_gloss_helps_to_read_does_not_outvote_the_translations():
    assert share_recovered(built(ByHeart(reads_mixed=False), pairs={"en": PAIRS})) > 0.95


def test_a_language_that_the_base_reads_well_gets_no_glosses():
    pairs = [SentencePair(cipher(tree.words), tree.words, tree) for tree in TREES]
    assert built(pairs={"en": pairs}).attachments.view.glossary == {}


def test_the_base_keeps_a_share_only_in_a_language_that_it_reads():
    pairs = [SentencePair(cipher(tree.words), tree.words, tree) for tree in TREES]
    known, unknown = (built(ByHeart(False), pairs={"en": own}) for own in (pairs, PAIRS))
    assert known.attachments.kept > 0.4 and unknown.attachments.kept < 0.05


def test_enough_elected_trees_take_the_place_of_the_glossary(monkeypatch):
    monkeypatch.setattr(auto, "_WORDS_FOR_NO_GLOSSARY", 2000)
    found = built(pairs={"en": PAIRS}, entries={"en": ENTRIES})
    assert "A glossary puts" in method(found) and not found.attachments.view.glossary


@pytest.mark.parametrize("more", [0, 300])
def test_no_more_words_are_taken_than_asked_for(more):
    found = built(None, {"words": 500, "more_words": more}, pairs={"en": PAIRS})
    assert 500 + more <= sum(map(len, found.sentences())) < 530 + more


def test_a_config_can_choose_the_aligner():
    settings = {"words": 300, "aligner": "ibm1", "quick_models": [], "code_mixing": False}
    by_ibm1, by_hmm = (
        built(ByHeart(False), own, pairs={"en": PAIRS}).examples
        for own in (settings, settings | {"aligner": "hmm"})
    )
    assert sum(sum(e.weights.arcs) for e in by_ibm1) < sum(sum(e.weights.arcs) for e in by_hmm)


def test_a_tiny_parallel_text_is_not_learned_from(caplog):
    (example,) = built(pairs={"en": PAIRS[:20]}).examples
    assert not any(map(any, example.weights)) and "too small to learn from" in caplog.text


def test_plain_text_decides_whether_a_word_list_is_used(caplog):
    assert share_recovered(built(entries={"en": ENTRIES}, text=TEXT)) > 0.9
    harmful = {"en": [Entry(entry.word, entry.pivot_word, None) for entry in ENTRIES]}
    english = [pair.source for pair in PAIRS]
    assert not built(entries=harmful, text=english).attachments.view.glossary
    assert not caplog.text
    assert built(entries=harmful).attachments.view.glossary and "add some text" in caplog.text


def test_a_word_list_s_parts_of_speech_vote():
    pairs = [SentencePair(pair.source, (*pair.target, "la")) for pair in PAIRS]
    entries = {"fr": [Entry("ci", "la", "INTJ")]}
    settings = {"quick_models": [], "word_list_weight": 5}
    found = built(None, settings, pairs={"en": pairs}, entries=entries)
    assert {sentence.tags[-1] for sentence in found.sentences()} == {"INTJ"}


def spoilt(trees, share):
    """Each of that share of the words gets a random label, and the word before it as its head."""
    generator, labels = random.Random(0), ["obj", "amod", "mark", "nsubj", "conj", "case"]
    for tree in trees:
        chosen = [generator.random() < share for _ in tree.words]
        if all(chosen):
            tags = tuple(generator.choice(["NOUN", "VERB", "ADJ"]) for _ in chosen)
            new = tuple(generator.choice(labels) if n else "root" for n in range(len(tree)))
            yield replace(tree, tags=tags, heads=tuple(range(len(tree))), labels=new)
        else:
            pairs = zip(chosen, tree.labels, strict=True)
            yield replace(
                tree, labels=tuple(generator.choice(labels) if c else x for c, x in pairs)
            )


LABELLED = list(GOLD.values())[:100]


def in_own_convention(trees):
    """One word has another tag than its translation."""
    for tree in trees:
        pairs = zip(tree.words, tree.tags, strict=True)
        yield replace(tree, tags=tuple("PART" if word == "au" else tag for word, tag in pairs))


def test_a_good_teacher_is_trusted_and_its_conventions_win():
    labelled = list(in_own_convention(LABELLED))
    found = built(pairs={"en": PAIRS}, model_labelled=labelled, labellers=["big-model"])
    assert "They are trusted." in method(found)
    assert found.attachments.card["report"]["labellers"] == ["big-model"]
    repeated = [e.sentence.words for e in found.examples if e.repeats > 1]
    assert repeated == [tree.words for tree in labelled]
    others = [e.sentence for e in found.examples if e.repeats == 1]
    assert not {s.words for s in others} & set(repeated)
    tags = {tag for s in others for word, tag in zip(s.words, s.tags, strict=True) if word == "au"}
    assert tags == {"PART"}


def test_well_formed_nonsense_changes_no_tree():
    found = built(pairs={"en": PAIRS}, model_labelled=list(spoilt(LABELLED, 1)))
    assert "They are not used." in method(found)
    assert found.examples == built(pairs={"en": PAIRS}).examples


def test_a_doubtful_teacher_s_wrong_arcs_count_less_than_its_right_ones():
    labelled = list(spoilt(LABELLED, 0.6))
    found = built(pairs={"en": PAIRS}, model_labelled=labelled)
    assert "Their arcs are trusted by" in method(found)
    weights = {True: [], False: []}
    for sentence, own, _ in found.examples[-len(labelled) :]:
        for label, true, weight in zip(
            sentence.labels, GOLD[sentence.words].labels, own.arcs, strict=True
        ):
            weights[label == universal_label(true)].append(weight)  # fmt: skip
    right, wrong = (sum(weights[key]) / len(weights[key]) for key in (True, False))
    assert right > 2 * wrong


def test_the_user_s_trees_win_over_labelled_ones():
    found = built(None, None, LABELLED[:40], pairs={"en": PAIRS}, model_labelled=LABELLED)
    repeated = {e.sentence.words for e in found.examples if e.repeats > 1}
    assert repeated == {tree.words for tree in LABELLED[40:]} - {t.words for t in LABELLED[:40]}


def test_the_user_s_trees_overrule_the_other_voters_as_judges():
    other = [replace(t, labels=tuple("dep" if h else "root" for h in t.heads)) for t in LABELLED]

    def verdict(labelled, own):
        # The user has much the same sentences.
        own = [replace(tree, words=(*tree.words[:-1], "‽")) for tree in own]
        return method(built(None, None, own, pairs={"en": PAIRS}, model_labelled=labelled))

    assert "Their arcs are trusted by 0%" in verdict(other, [])
    assert "They are trusted." in verdict(other, other)
    assert "They are not used." in verdict(other, LABELLED)


@pytest.mark.parametrize("share", [0, 1])
def test_only_a_trusted_teacher_s_lemmas_are_learnt(share):
    labelled = [replace(tree, lemmas=("same",) * len(tree)) for tree in spoilt(LABELLED, share)]
    card = built(pairs={"en": PAIRS}, model_labelled=labelled).attachments.card
    assert (card.get("lemmas") is None) == bool(share)


def test_a_base_that_cannot_tag_the_language_judges_tags_by_the_arcs_that_they_lead_to():
    by_tags = {tree.tags: tree for tree in LABELLED}

    class FromTags(Counting):
        def vote(self, sentences):
            guesses = (by_tags.get(own.tags) or chain(len(own)) for own in sentences)
            return super().vote(sentences) if self.tags else list(map(sure, guesses))

    base = ByHeart()
    base.quick_model = lambda *arguments, **keys: FromTags()
    assert "They are trusted." in method(built(base, text=TEXT, model_labelled=LABELLED))
    nonsense = list(spoilt(LABELLED, 1))
    assert "They are not used." in method(built(base, text=TEXT, model_labelled=nonsense))
