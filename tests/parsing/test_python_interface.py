import unicodedata
from dataclasses import replace

import pytest

import cmtb_plugin
from cmtb_plugin.errors import CmtbError
from tests.support import chain


def test_decomposed_accents_parse_like_composed_ones(parser):
    words = ["Åsa", "köper", "två", "äpplen", "på", "kaféet"]
    decomposed = [unicodedata.normalize("NFD", word) for word in words]
    parser = cmtb_plugin.Parser(parser.model, probabilities=True)
    assert replace(parser.parse_words(decomposed), words=tuple(words)) == parser.parse_words(words)


def test_the_python_interface(parser):
    first, second = parser.parse("Katten sover. Vi läser en bok.")
    assert (first.words, second.text) == (("Katten", "sover", "."), "Vi läser en bok.")
    assert parser.parse_words(["Vi", "sover"], ["PRON", "VERB"]).labels == ("nsubj", "root")
    for words, message in (
        ([], "without words"),
        ("Vi sover", "lists"),
        (chain(2001).words, "limit"),
    ):
        with pytest.raises(CmtbError, match=message):
            parser.parse_words(words)
