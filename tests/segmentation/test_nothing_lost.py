import re
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.segmentation.tokens import Pieces
from tests.segmentation.support import TEXTS, TREES

SEGMENTERS = {
    **{language: Segmenter(language) for language in ("xx", "en", "fr", "de")},
    "marks": Segmenter("qaa", marks={"+": "letters", "!": "non-final letters", "-": "punctuation"}),
    "learned": Segmenter(
        "qaa",
        layers=make_segmenter("qaa", trees=TREES).layers,
        exceptions={"C++": [], "12": [], "习": [], "el-": [], "del": ["de", "el"]},
    ),
}


def text_in(conllu):
    """What the tokens spell, by the rules of the format alone."""

    def unescaped(value):
        named = {"s": " ", "t": "\t", "r": "\r", "n": "\n"}
        return re.sub(r"\\(u....|.)", lambda m: named.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text = ""
    for block in conllu.split("\n\n"):
        covered = 0
        for row in (line.split("\t") for line in block.split("\n") if line[:1].isdigit()):
            if int(row[0].partition("-")[0]) > covered:
                covered = int(row[0].rpartition("-")[2])
                misc = dict(item.partition("=")[::2] for item in row[9].split("|"))
                after = misc.get("SpacesAfter", "" if "SpaceAfter" in misc else " ")
                text += unescaped(misc.get("SpacesBefore", "")) + row[1] + unescaped(after)
    return text


@pytest.mark.parametrize("name", SEGMENTERS)
@given(text=TEXTS)
def test_the_tokens_and_their_gaps_spell_the_text(name, text):
    tokens = [token for s in SEGMENTERS[name].sentences(f"{text}a") for token in s]
    spelt = "".join(token.before + token.text + token.after for token in tokens)
    assert spelt == unicodedata.normalize("NFC", f"{text}a")
    assert all(word and word == word.strip() for t in tokens for word in (t.text, *t.words))


@pytest.mark.parametrize("layout", ["paragraphs", "wrapped", "sentences"])
@given(text=TEXTS, name=st.sampled_from(sorted(SEGMENTERS)))
def test_conllu_spells_the_text(layout, text, name):
    assume(layout != "wrapped" or not re.search("[-‐\u00ad] *\n", text))
    lines = enumerate(f"{text}a".split("\n"), 1)
    conllu = "".join(map(format_conllu, read_raw_text(lines, "text", SEGMENTERS[name], layout)))
    assert text_in(conllu) == unicodedata.normalize("NFC", f"{text}a ")
    assert "SpaceAfter=No|SpacesAfter" not in conllu and unicodedata.is_normalized("NFC", conllu)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["", " "]), st.booleans())))
def test_joining_pieces_equals_striking_out_the_bars_between_them(rows):
    pieces = Pieces("", [text for text, _, _ in rows] + ["z"], [gap for _, gap, _ in rows] + [""])
    joined = pieces.joined(index for index, (_, _, joins) in enumerate(rows) if joins)
    barred = "".join(text + (gap if joins else f"|{gap}|") for text, gap, joins in rows) + "z|"
    assert (joined.texts, joined.gaps) == (barred.split("|")[::2], barred.split("|")[1::2])


def test_spacing_is_written_as_ud_has_it():
    lines = enumerate([" Ja,\u200f  då\u200bså", "", "好。走。 "], 1)
    assert [sentence.misc for sentence in read_raw_text(lines, "text", "xx", "paragraphs")] == [
        (
            r"SpaceAfter=No|SpacesBefore=\s",
            r"SpacesAfter=\u200F\s\s",
            r"SpacesAfter=\u200B",
            r"SpacesAfter=\n\n",
        ),
        ("SpaceAfter=No", "SpaceAfter=No"),
        ("SpaceAfter=No", r"SpacesAfter=\s\n"),
    ]


def test_an_accent_after_a_direction_mark_stays_apart_from_the_letter_before_it():
    (sentence,) = read_raw_text(enumerate(["a\u200e\u0301 b\u200e."]), "text", "xx", "sentences")
    assert sentence.text == "a \u0301 b ." and sentence.misc[2] == r"SpacesAfter=\u200E"
