import gzip
import unicodedata

import pytest

from cmtb_plugin.corpus.word_list import Entry, format_entry, read_entries
from cmtb_plugin.errors import CmtbError

CLEAN = "heron\thäger\ngive up\tge upp\nheron\tgrå häger\n"
ENTRIES = [Entry("heron", "häger"), Entry("give up", "ge upp"), Entry("heron", "grå häger")]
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
    assert read_entries(write("words", SAVED[kind])) == ENTRIES


def test_marks_are_words_too(write):
    path = write("words", '#\tnr\n"\t”\n"5"""\t5 tum\n')
    assert read_entries(path) == [Entry("#", "nr"), Entry('"', "”"), Entry('5"', "5 tum")]


def test_two_words_on_every_line_need_no_tab(write):
    assert read_entries(write("words", "a en\notter utter\n")) == [
        Entry("a", "en"),
        Entry("otter", "utter"),
    ]


def test_an_entry_with_an_empty_side_is_skipped_and_reported(write, caplog):
    assert read_entries(write("words", "otter\t\n" + CLEAN + "\tutter\n")) == ENTRIES
    assert "words: skipped with an empty side: 2 lines (1, 5)" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("otter,utter\n", "line 1: a pivot word, a tab and a word are"),
        ("otter, utter\n", "line 1: a pivot word, a tab and a word are"),
        (CLEAN + "give up\n", "line 4: a pivot word, a tab and a word are"),
        (CLEAN + "otter\tutter\tsee page 3\n", "line 4: a pivot word"),
        ("cat\t\tnoun\n", "holds no word"),
        ("\n", "holds no word"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message, write):
    with pytest.raises(CmtbError, match=f"words.*{message}"):
        read_entries(write("words", text))


def test_entries_are_read_back_as_they_were_stored(write):
    entries = [Entry("English", "engelska", "NOUN"), Entry("a, b", "#"), Entry('"', '"', "PUNCT")]
    assert read_entries(write("words", "".join(f"{format_entry(x)}\n" for x in entries))) == entries
