import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.parallel import Languages, SentencePair, with_one_case
from cmtb_plugin.lexicon.spelling import FEATURE_COUNT
from cmtb_plugin.lexicon.tables import Lexicon, WordTable
from tests.support import CLEAN


@pytest.mark.parametrize("composition", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "forms"),
    [("tr", "iyi ılık"), ("az", "iyi ılık"), ("de", "iyi ilık"), (None, "i\u0307yi ilık")],
)
def test_capitals_are_lowered_as_the_language_does_it(language, forms, composition):
    assert lookup_form(unicodedata.normalize(composition, "İyi Ilık"), language) == forms


def test_vectors_are_those_of_the_text_in_lower_case(cmtb, write):
    def vectors(text):
        files = write("en.conllu", CLEAN), write("tr.txt", text)
        return cmtb("vectors", *files, "--lang=tr", "--tokenized", "--dimensions=2").out

    lower = vectors("iyi kuş bekler\nılık suda iyi yüzmez\nılık kırk\n")
    assert "tr:ılık" in lower
    assert vectors("İyi kuş bekler\nIlık suda iyi yüzmez\nılık KIRK\n") == lower


def test_a_lexicon_finds_a_word_under_either_form():
    words = ["ılık", "i\u0307zmir", "isparta"]
    spelling = np.zeros((FEATURE_COUNT, 1))
    table = WordTable(words, np.array([[1.0], [2.0], [3.0]]), np.zeros(3, int), spelling)
    found, _ = Lexicon({"tr": table}, np.zeros((1, 1))).look_up(["Ilık", "İzmir", "Isparta"], "tr")
    assert_array_equal(found, table.vectors)


def test_an_aligner_gets_one_spelling_of_each_word():
    pairs = [SentencePair(("I", "ı"), ("İyi", "Ilık", "İzmir"))]
    bitext = [SentencePair(("i",), ("iyi", "ılık"))]
    assert with_one_case(pairs, bitext, Languages("en", "tr")) == (
        [SentencePair(("I", "ı"), ("iyi", "ılık", "İzmir"))],
        bitext,
    )
