"""With a stand-in for the base, which knows the English sample by heart and nothing else."""

import pytest
from cmtb_plugin.voting.parses import Parse

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.data.materials import Materials
from cmtb_plugin.data.survey import Survey
from cmtb_plugin.lexicon.glossary import glossed
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting.auto import AutoSettings, auto_training_set
from tests.support import TREEBANK, chain

TREES = read_trees(TREEBANK)
KNOWN = {tuple(word.lower() for word in tree.words): tree for tree in TREES}


def cipher(words):
    return tuple(word.lower()[::-1] + "u" if word.isalpha() else word for word in words)


PAIRS = [SentencePair(tree.words, cipher(tree.words)) for tree in TREES]
ENTRIES = [(a, b) for pair in PAIRS for a, b in zip(pair.source, pair.target, strict=True)]


def read(sentences, language, glossary=None):
    def parse(sentence):
        known = KNOWN.get(tuple(word.lower() for word in glossed(sentence.words, glossary)))
        tree = known or chain(len(sentence))
        found = sentence.as_tree(tags=tree.tags, heads=tree.heads, labels=tree.labels)
        return Parse(found, [1.0 if known else 0.2] * len(tree))

    return list(map(parse, sentences))


def built(settings=AutoSettings(), **materials):  # noqa: B008
    return auto_training_set(Survey(Segmenter("xx"), Materials(**materials), []), read, settings)


def share_recovered(found):
    gold = {cipher(tree.words): tree for tree in TREES}
    right = [
        (own.heads[n], own.tags[n]) == (gold[own.words].heads[n], gold[own.words].tags[n])
        for own in found.sentences()
        for n in range(len(own))
    ]
    assert len(right) > 2000
    return sum(right) / len(right)


@pytest.mark.parametrize("code_mixing", [True, False])
def test_the_trees_of_a_cipher_are_recovered(code_mixing):
    # The stand-in knows a sentence only if all its words are glossed, which takes the word list.
    found = built(AutoSettings(code_mixing=code_mixing), pairs={"en": PAIRS}, entries=ENTRIES)
    assert share_recovered(found) > 0.95
    assert found.extras.glossary.get("ehtu") == ("the" if code_mixing else None)


def test_a_base_that_no_gloss_helps_to_read_does_not_outvote_the_translations():
    def read_without_glosses(sentences, language, glossary=None):
        return read(sentences, language)

    survey = Survey(Segmenter("xx"), Materials(pairs={"en": PAIRS}), [])
    assert share_recovered(auto_training_set(survey, read_without_glosses, AutoSettings())) > 0.95


def test_a_language_that_the_base_reads_well_gets_no_glosses():
    pairs = [SentencePair(cipher(tree.words), tree.words, tree) for tree in TREES]
    assert built(pairs={"en": pairs}).extras.glossary == {}


def test_no_more_words_are_taken_than_asked_for():
    found = built(AutoSettings(words=500), pairs={"en": PAIRS})
    assert 500 <= sum(map(len, found.sentences())) < 530


def test_a_tiny_parallel_text_is_not_learned_from(caplog):
    (example,) = built(pairs={"en": PAIRS[:20]}).examples
    assert example.weights == (0,) and "too small to learn from" in caplog.text


def test_plain_text_decides_whether_a_word_list_is_used(caplog):
    assert built(entries=ENTRIES, text=[pair.target for pair in PAIRS]).extras.glossary
    harmful = [(b, a) for a, b in ENTRIES]
    assert not built(entries=harmful, text=[pair.source for pair in PAIRS]).extras.glossary
    assert not caplog.text
    assert built(entries=harmful).extras.glossary and "add some text" in caplog.text
