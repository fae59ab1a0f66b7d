import gzip
import unicodedata

import pytest

from cmtb_plugin.corpus.word_list import read_word_list
from cmtb_plugin.errors import CmtbError

CLEAN = "heron\thäger\ngive up\tge upp\nheron\tgrå häger\n"
ENTRIES = [("heron", "häger"), ("give up", "ge upp"), ("heron", "grå häger")]
SAVED = {
    "clean": CLEAN,
    "gzipped": gzip.compress(CLEAN.encode()),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Excel for Mac": CLEAN.replace("\n", "\r"),
    "empty rows and columns": "\t\t\n" + CLEAN.replace("\n", "\t\t\n\n"),
    "lined up": CLEAN.replace(" ", "  ").replace("\t", " \t\t\u00a0"),
    "quoted": '"' + CLEAN.replace("\t", '"\t"').replace("\n", '"\n"')[:-1],
    "comment": "# birds\t\n" + CLEAN,
    "decomposed": unicodedata.normalize("NFD", CLEAN),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_list_as_people_save_it_reads_like_the_clean_one(kind, write):
    assert read_word_list(write("words", SAVED[kind])) == ENTRIES


def test_marks_are_words_too(write):
    path = write("words", '#\tnr\n"\t”\n"5"""\t5 tum\n')
    assert read_word_list(path) == [("#", "nr"), ('"', "”"), ('5"', "5 tum")]


def test_two_words_on_every_line_need_no_tab(write):
    assert read_word_list(write("words", "a en\notter utter\n")) == [
        ("a", "en"),
        ("otter", "utter"),
    ]


def test_an_entry_with_an_empty_side_is_skipped_and_reported(write, caplog):
    assert read_word_list(write("words", "otter\t\n" + CLEAN + "\tutter\n")) == ENTRIES
    assert "words: skipped with an empty side: 2 lines (1, 5)" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("otter,utter\n", "line 1: 1 column where 2"),
        ("otter, utter\n", "line 1: 1 column where 2"),
        (CLEAN + "give up\n", "line 4: 1 column where 2"),
        ("\n", "holds no word"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message, write):
    with pytest.raises(CmtbError, match=f"words.*{message}"):
        read_word_list(write("words", text))
