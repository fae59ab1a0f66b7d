import pytest

from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.mixing.code_mix import Mixing
from cmtb_plugin.paper import systems
from tests.support import CLEAN, CLEAN_LINKS, CLEAN_SWEDISH

SWEDISH = [tuple(line.split()) for line in CLEAN_SWEDISH.splitlines()]
LANGUAGES = Languages("en", "sv")


@pytest.fixture
def corpus(write):
    files = write("en.conllu", CLEAN), write("sv.txt", CLEAN_SWEDISH)
    return TranslatedTreebank(*files, LANGUAGES, links_file=write("links", CLEAN_LINKS))


def words(training_set):
    return [sentence.words for sentence in training_set.sentences()]


def test_the_paper_s_systems_give_plain_values(corpus):
    english = [tree.words for tree in corpus.trees]
    target = systems.mixed(corpus, None, Mixing(ratio=1))
    assert words(systems.mixed(corpus, None, Mixing(ratio=0))) == english
    assert words(systems.with_source(target, corpus)) == SWEDISH + english
    projected = systems.partly_projected(corpus, None, share=1)
    for training_set in (target, projected):
        assert words(training_set) == SWEDISH
        assert [tree.heads for tree in training_set.sentences()] == [
            (2, 0),
            (4, 4, 4, 0),
            (2, 0, 2),
        ]
