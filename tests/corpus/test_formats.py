import os
import sys

import pytest

from cmtb_plugin.corpus.formats import format_of
from cmtb_plugin.corpus.lines import display_name, read_lines, split_tokens
from cmtb_plugin.corpus.options import TIER_ROLES, Choice, ReadOptions
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_sentences
from tests.corpus.interlinear.support import HERON
from tests.support import CLEAN, run


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("<laughs> We saw it.\n", "text"),
        ("\\section{Birds}\nWe saw it.\n", "text"),
        ('<?xml version="1.0"?>\n<!-- <lift> -->\n<TEI/>', "xml"),
        ("<!DOCTYPE html>\n<p>We saw it.", "xml"),
        ('<?xml version="1.0"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n<tmx version="1.4">', "tmx"),
        ("\\id MRK\n\\c 1\n\\m\n\\v 1 We saw it.\n", "usfm"),
        ("\\id MRK\n\\c 1\n\\v 1\n\\tx na\n\\ge I\n", "toolbox"),
        ("\\lx na\n\\ge I\n", "mdf"),
        (CLEAN, "conllu"),
    ],
)
def test_a_format_is_known_by_its_start(text, found, write):
    assert format_of(write("a", text)) == format_of(write("b", text.encode("utf-16"))) == found


@pytest.mark.parametrize(
    "text", ['<?xml version="1.0"?>\n<a>We saw it.</a>', "<lift/>", "\\lx na\n"]
)
def test_markup_is_not_parsed_as_prose(text, write):
    with pytest.raises(CmtbError, match="Give plain text"):
        read_sentences(write("a", text), "en")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_outweighs_a_given_encoding(codec, write):
    assert list(read_lines(write("a", "\ufeffрыба\r\n".encode(codec)), "cp1252")) == [(1, "рыба")]


def test_any_other_encoding_is_named(write):
    assert list(read_lines(write("a", "рыба".encode("cp1251")), "cp1251")) == [(1, "рыба")]
    with pytest.raises(CmtbError, match="this is not UTF-16 text"):
        list(read_lines(write("a", "рыба".encode("utf-16")[:-1])))
    with pytest.raises(CmtbError, match="unknown encoding 'base64'"):
        ReadOptions("base64")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ge", "not ROLE=NAME"),
        ("glos=ge", "unknown role"),
        ("translation-zzzz=ft", "unknown language"),
    ],
)
def test_a_bad_choice_of_tier_is_refused(text, message):
    with pytest.raises(CmtbError, match=message):
        Choice.parse(text, TIER_ROLES)


def test_a_name_in_latin_1_can_be_written():
    assert display_name(os.fsdecode(b"caf\xe9")).encode() == b"caf\\xe9"


def test_no_token_starts_or_ends_with_a_space():
    assert split_tokens("\u2028a 10\u00a0000\u00a0 \u00a0 b") == ("a", "10\u00a0000", "b")


def test_text_and_conllu_need_no_library_of_the_other_formats(write):
    script = (
        "import sys; from cmtb_plugin.segmentation.reading import read_sentences\n"
        "for path in sys.argv[1:]: list(read_sentences(path, 'en'))\n"
        "print(*{'defusedxml', 'py3langid', 'python_calamine', 'usfmtc'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", script, write("a", CLEAN), write("b", "Hi.")).stdout == "\n"
    assert run(sys.executable, "-c", script, HERON).stdout == "defusedxml\n"
