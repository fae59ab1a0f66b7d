import pytest
from cmtb_plugin.paper.student import taught_on_text, text_files

from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.mixing.code_mix import Mixing
from cmtb_plugin.paper import systems
from cmtb_plugin.segmentation.segmenter import Segmenter
from tests.support import CLEAN, CLEAN_LINKS, CLEAN_SWEDISH, tree_of

SWEDISH = [tuple(line.split()) for line in CLEAN_SWEDISH.splitlines()]
LANGUAGES = Languages("en", "sv")


@pytest.fixture
def corpus(write):
    files = write("en.conllu", CLEAN), write("sv.txt", CLEAN_SWEDISH)
    return TranslatedTreebank(*files, LANGUAGES, links_file=write("links", CLEAN_LINKS))


def words(training_set):
    return [sentence.words for sentence in training_set.sentences()]


def as_chains(text, language):
    return [tree_of(words, range(len(words))) for words in text]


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
    reordered = systems.reordered(corpus.trees, corpus, None, share=1)
    assert sorted(map(sorted, words(reordered))) == sorted(map(sorted, english))


def test_a_student_gets_each_sentence_of_every_kind_of_text_once(write, tmp_path):
    write("en/train.conllu", CLEAN)
    write("sv/dev.conllu", CLEAN)
    write("sv/translations.txt", CLEAN_SWEDISH)
    write("sv/text.txt", "\ufeffHon ler. Han går.\r\n\r\n" + "ord " * 101 + "\r\nVi såg fyrtio\r\n")
    for name, line in {"sv/fr/bitext": "Det regnar", "multi/news": "Solen skiner"}.items():
        write(f"{name}.sv", line)
        write(f"{name}.fr", "Il pleut")
    write("multi/news.de", "Es regnet")

    def taught(count):
        files = text_files(tmp_path, "sv")
        return taught_on_text(files, LANGUAGES, Segmenter("sv"), as_chains, count)

    others = [("Hon", "ler", "."), ("Han", "går", "."), ("Det", "regnar"), ("Solen", "skiner")]
    assert sorted(words(taught(None))) == sorted(SWEDISH + others)
    assert words(taught(3)) == words(taught(None))[:3]
    with pytest.raises(CmtbError, match="has no text in da"):
        text_files(tmp_path, "da")
