import numpy as np
import pytest
from numpy.testing import assert_allclose

from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
from cmtb_plugin.lexicon.export import write_lexicon
from cmtb_plugin.lexicon.tables import nearest
from tests.support import TRANSLATIONS, TREEBANK

CORPUS = TranslatedTreebank(TREEBANK, TRANSLATIONS, Languages("en", "sv"))


@pytest.fixture(scope="module")
def lexicon():
    return treebank_lexicon(CORPUS, LexiconSettings())


def closest_english(lexicon, word):
    english = lexicon.tables["en"]
    return english.words[nearest(lexicon.look_up([word], "sv")[0], english.vectors)[0]]


def test_translations_are_neighbours(lexicon):
    words = {"och": "and", "jag": "i", "vi": "we", "i": "in", "hon": "she"}
    assert {word: closest_english(lexicon, word) for word in words} == words


def test_sizes_and_scale(lexicon):
    assert lexicon.centroids.shape == (256, 50)
    assert lexicon.tables["en"].vectors.std() == pytest.approx(1, abs=0.25)


def test_an_unseen_word_gets_a_vector_from_its_spelling(lexicon):
    unseen = ["glimrade", "blinkade", "glimtarna"]
    assert not set(unseen) & set(lexicon.tables["sv"].words)
    (verb, other_verb, noun), _ = lexicon.look_up(unseen, "sv")
    assert np.linalg.norm(verb - other_verb) < np.linalg.norm(verb - noun)


def test_exported_files_give_the_same_clusters_and_directions(lexicon, tmp_path):
    write_lexicon(lexicon, tmp_path)
    files = [
        {code: str(tmp_path / f"{code}.{x}") for code in ("en", "sv")} for x in ("vec", "clusters")
    ]
    again = treebank_lexicon(CORPUS, LexiconSettings(vector_files=files[0], cluster_files=files[1]))
    ours, theirs = lexicon.tables["sv"], again.tables["sv"]
    assert ours.clusters.tolist() == theirs.clusters.tolist()
    assert_allclose(
        ours.vectors / ours.vectors.std(), theirs.vectors / theirs.vectors.std(), atol=0.02
    )


def test_own_files_are_looked_up_by_language_and_lower_case(write):
    vectors = {"en": write("en.vec", "barn 1 0\nchild 0 1\n"), "sv": write("sv.vec", "Barn 0 1\n")}
    clusters = {
        "en": write("en.c", "0\tbarn\t9\n1\tchild\t5\n"),
        "sv": write("sv.c", "0\tlada\t1\n"),
    }
    settings = LexiconSettings(dimensions=3, vector_files=vectors, cluster_files=clusters)
    lexicon = treebank_lexicon(CORPUS, settings)
    english, swedish = (
        lexicon.look_up(["barn", "child"], "en"),
        lexicon.look_up(["barn", "lada"], "sv"),
    )
    assert (english[1].tolist(), swedish[1].tolist()) == ([0, 1], [1, 0])
    assert swedish[0][0].tolist() == english[0][1].tolist() == [0, 2, 0]


def test_missing_material_is_explained(write):
    with pytest.raises(CmtbError, match="no vector file is given for sv"):
        treebank_lexicon(CORPUS, LexiconSettings(vector_files={"en": write("en.vec", "a 1\n")}))
    with pytest.raises(CmtbError, match="no sv text"):
        treebank_lexicon(TranslatedTreebank(TREEBANK, None, CORPUS.languages), LexiconSettings())
