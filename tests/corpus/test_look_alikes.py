"""Files that would pass for what is asked for, and give a wrong result."""

import pytest

from cmtb_plugin.corpus.conll import COLUMNS, format_conllu, read_conllu, read_trees
from cmtb_plugin.corpus.formats import open_input
from cmtb_plugin.corpus.links import read_links
from cmtb_plugin.corpus.parallel import read_sides, read_translations
from cmtb_plugin.errors import CmtbError
from tests.support import CLEAN, CLEAN_LINKS, CLEAN_SWEDISH

ENGLISH = "The heron waits\nIt can not swim\nWe saw forty\n"


def table(row):
    sides = zip(ENGLISH.splitlines(), CLEAN_SWEDISH.splitlines(), strict=True)
    return "".join(row.format(n=n, en=en, sv=sv) + "\n" for n, (en, sv) in enumerate(sides))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{en} ||| {sv}", "both sides"),
        ("{en}\t{sv}", "source sentences in a column"),
        ("{sv}\t{en}.\tTatoeba", "source sentences in a column"),
        ('"{en}","{sv}"', "source sentences in a column"),
        ("{en};{sv}", "source sentences in a column"),
        ("{n}\t{sv}", "running number"),
        ("train-s{n}\t{sv}", "an ID"),
        ("1{n}. {sv}", "running number"),
        ("{n},{sv}", "running number"),
        ("{sv}\t0.9{n}", "last column is a number"),
    ],
)
def test_a_table_is_no_file_of_sentences(row, message, write):
    treebank, english, bad = write("t", CLEAN), write("en", ENGLISH), write("bad", table(row))
    for read in (
        lambda: read_translations(bad, 3, treebank, read_trees(treebank)),
        lambda: read_sides([treebank, bad]),
        lambda: read_sides([english, bad]),
        lambda: read_sides([bad, english]),
    ):
        with pytest.raises(CmtbError, match=f"bad, line 1: .*{message}"):
            read()


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (ENGLISH, ENGLISH),
        (ENGLISH, CLEAN_SWEDISH.replace(" ", "\t")),
        (ENGLISH, CLEAN_SWEDISH.replace("kan", "|||")),
        (ENGLISH, table("1990 {sv}")),
        (table("{n} {en}"), table("{n} {sv}")),
    ],
)
def test_sentences_that_resemble_rows_are_read(source, target, write):
    assert read_sides([write("en", source), write("sv", target)])[1] == target.splitlines()


def with_columns(names):
    def row(line):
        cells = dict(zip(COLUMNS, line.split("\t"), strict=False))
        return "\t".join(cells.get(name, "*") for name in names.split()) if "\t" in line else line

    return "\n".join(map(row, CLEAN.split("\n")))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", ";"),
        CLEAN.replace("\t", " ").replace("DET", "DT"),
        CLEAN.replace("\t", " ").replace("1 The", "1-2 Thee _ _ _ _ _ _ _ _\n1 The"),
        CLEAN.replace("1\tThe", "\t".join(COLUMNS) + "\n1\tThe"),
        with_columns("ID FORM UPOS HEAD"),
        with_columns("ID FORM UPOS").replace("\t", " "),
        with_columns("ID FORM"),
        with_columns("FORM UPOS"),
    ],
    ids=range(9),
)
def test_nearly_conllu_is_refused_and_never_taken_for_prose(text, write):
    path = write("rows.txt", text)
    assert open_input(path)[0] == "conllu"
    with pytest.raises(CmtbError, match=r"rows\.txt, line 2"):
        read_trees(path)


@pytest.mark.parametrize(
    "line",
    ["1 kilo flour and then 2 or 3 eggs .", "1 JAG VET DET", "1. Boil it.", "1", "ID cards expire"],
)
def test_prose_that_starts_like_a_row_is_prose(line, write):
    assert open_input(write("text", line + "\n"))[0] == "text"


@pytest.mark.parametrize("names", [" ".join(reversed(COLUMNS)), "ID FORM LEMMA UPOS HEAD DEPREL"])
def test_columns_are_read_by_their_declared_names(names, write):
    path = write("plus", f"# global.columns = {names}\n{with_columns(names)}")
    assert open_input(path)[0] == "conllu"
    assert "".join(map(format_conllu, read_conllu(path))) == CLEAN


@pytest.mark.parametrize(
    ("names", "message"),
    [("ID FORM PARSEME:MWE", "PARSEME:MWE"), ("ID UPOS", "FORM"), ("ID FORM FORM", "twice")],
)
def test_columns_that_cannot_be_kept_are_refused(names, message, write):
    with pytest.raises(CmtbError, match=f"plus, line 1: .*{message}"):
        read_trees(write("plus", f"# global.columns = {names}\n{with_columns(names)}"))


def test_links_that_count_from_1_get_a_warning(write, caplog):
    read_links(write("right", CLEAN_LINKS))
    read_links(write("short", "1-1\n"))
    assert not caplog.text
    read_links(write("shifted", CLEAN_LINKS.translate(str.maketrans("0123", "1234"))))
    assert "shifted: in 3 lines, no link has a 0 on either side" in caplog.text
