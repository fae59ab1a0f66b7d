from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.lexicon.glossary import glossed
from cmtb_plugin.voting.glossary import make_glossary
from cmtb_plugin.voting.pivots import Linked
from tests.support import alignment_of


def linked(source, target, strength=1.0):
    pair = SentencePair(tuple(source.split()), tuple(target.split()))
    links = {(n, n): strength for n in range(len(pair.source))}
    return Linked(pair, alignment_of(len(pair.source), len(pair.target), links))


def test_only_words_that_are_often_and_surely_linked_are_glossed():
    text = [linked("cat sleeps .", "muus nelaw ."), linked("cat eats .", "Muus lekk .")]
    text += [linked("of", "ak", 0.1)] * 30
    assert make_glossary(text) == {"muus": "cat"}


def test_of_a_word_s_entries_the_commonest_in_the_text_wins():
    entries = [("feline", "muus"), ("cat", "muus"), ("dog", "xaj"), ("get up", "jóg")]
    entries = [(*entry, None) for entry in entries]
    assert make_glossary([linked("cat", "x")], entries) == {"muus": "cat", "xaj": "dog"}


def test_a_gloss_takes_the_capital_of_its_word():
    assert glossed(["Muus", "mi", "muus"], {"muus": "cat"}) == ("Cat", "mi", "cat")
