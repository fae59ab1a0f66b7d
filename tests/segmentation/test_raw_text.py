import unicodedata

import pytest

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.tokenizer import tokenizer_for


def sentences(text, language="sv", layout="paragraphs"):
    return list(read_raw_text(enumerate(text.split("\n"), 1), "text", language, layout))


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "Le chat du voisin va au lit.", "Le chat de le voisin va à le lit ."),
        ("es", "Viene del mar al río.", "Viene de el mar a el río ."),
        ("it", "Il gatto della nonna.", "Il gatto di la nonna ."),
        ("pt", "O gato do vizinho.", "O gato de o vizinho ."),
        ("de", "Wir sind im Haus.", "Wir sind in dem Haus ."),
    ],
)
def test_contractions_are_split_as_in_ud(language, text, words):
    assert tokenizer_for(language).words(text) == tuple(words.split())


def test_a_contraction_gets_a_range_line_and_spacing_is_kept():
    (sentence,) = sentences("Im Haus.", "de")
    rows = [line.split("\t") for line in format_conllu(sentence).splitlines()[:-1]]
    assert rows[1] == ["# text = Im Haus."]
    assert [(row[0], row[1], row[9]) for row in rows[2:]] == [
        ("1-2", "Im", "_"), ("1", "In", "_"), ("2", "dem", "_"),
        ("3", "Haus", "SpaceAfter=No"), ("4", ".", "_"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("layout", "texts"),
    [
        ("paragraphs", ["Hej.", "Vi går", "hem nu.", "Slut"]),
        ("wrapped", ["Hej.", "Vi går hem nu.", "Slut"]),
        ("sentences", ["Hej. Vi går", "hem nu.", "Slut"]),
    ],
)
def test_each_layout(layout, texts):
    assert [s.text for s in sentences("Hej. Vi går\nhem nu.\n\nSlut", layout=layout)] == texts


def test_decomposed_accents_give_the_same_words():
    text = "Él está en el café del río."
    assert sentences(unicodedata.normalize("NFD", text), "es") == sentences(text, "es")


def test_a_misspelt_language_gets_choices():
    with pytest.raises(CmtbError, match=r"(?s)unknown language 'swedish'.*sv \(Swedish\)"):
        check_language("swedish")
