import pytest

from cmtb_plugin.corpus.bibles import read_verses
from cmtb_plugin.corpus.bitexts import Bitext, read_parallel
from cmtb_plugin.corpus.formats import open_file
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_sentences
from tests.corpus.sheets import workbook

PAIRS = [
    ("The heron waits.", "Hägern väntar."),
    ('"Go," it says.', "”Gå”, säger den."),
    ("We saw it.", "Vi såg den."),
]
ENGLISH, SWEDISH = zip(*PAIRS, strict=True)
BOOK = r"""\id RUT An invented text
\h Birds
\ip An introduction.
\c 1
\s1 A heading
\p
\v 1 The \w heron|lemma="heron"\w*\f + \fr 1:1 \ft A bird.\f* waits.
\s5
\v 2 \wj "Go,"\wj*
\q1 it says.\x - \xo 1:2 \xt Job 1:1\x* \fig A heron|src="a.png"\fig*
\s A heading with no paragraph after it
\v 3 We saw it.
"""


def lines(texts, row="{text}"):
    return "".join(row.format(text=text, n=n) + "\n" for n, text in enumerate(texts, 1))


def book(texts, name="RUT"):
    return f"\\id {name}\n\\c 1\n\\p\n" + lines(texts, "\\v {n} {text}")


def both(row):
    return "".join(row.format(*pair) + "\n" for pair in PAIRS)


UNIT = '<tu><tuv xml:lang="SV-se"><seg>{1}</seg></tuv>'
UNIT += '<tuv lang="en"><seg><bpt>&lt;b></bpt><hi>{0}</hi></seg></tuv></tu>'
USX = '<usx><book code="RUT">x</book><chapter number="1"/><para style="p">{}</para></usx>'
SOURCES = {
    "lines": [lines(ENGLISH), lines(SWEDISH)],
    "entities": [lines(ENGLISH).replace('"', "&quot;"), lines(SWEDISH).encode("utf-16")],
    "bars": [both("{0} ||| {1}")],
    "tabs": [both("{0}\t{1}")],
    "header": ["Ref\tSwedish\tTranslation (English)\n" + both("x\t{1}\t{0}")],
    "CSV": [both("{0};{1}").replace('"Go," it says.', '"""Go,"" it says."')],
    "sheet": [workbook(Text=PAIRS)],
    "TMX": [f"<tmx><body>{both(UNIT)}</body></tmx>"],
    "USFM": [BOOK, book(SWEDISH)],
    "mistyped": [BOOK, book(SWEDISH).replace("v 2 ", "v\u00a02\u00a0").replace("v 3", "v3")],
    "USX": [BOOK, USX.format(lines(SWEDISH, '<verse number="{n}"/>{text}<verse eid="x"/>'))],
    "references": [BOOK, lines(SWEDISH, "RUT 1:{n} {text}")],
    "names": [book(ENGLISH, "1JN"), lines(SWEDISH, "1 John 1:{n}\t{text}")],
    "verse ids": [
        lines(ENGLISH, "0800100{n}\t{text}"),
        "# about\n" + lines(SWEDISH, "0800100{n}\t{text}"),
    ],
    "verse numbers": [lines(ENGLISH, "{n} {text}"), lines(SWEDISH, "{n}. {text}")],
}


@pytest.fixture
def read(write):
    def read(*contents, pivot=None):
        return read_parallel(
            [write(f"side{n}.csv", x) for n, x in enumerate(contents)], "sv", pivot
        )

    return read


@pytest.mark.parametrize("kind", SOURCES)
def test_every_format_gives_the_same_pairs(kind, read):
    assert read(*SOURCES[kind]) == Bitext("en", PAIRS)


def test_folders_are_paired_by_book_and_verse(write, caplog):
    write("en/08RUT.SFM", BOOK)
    write("en/Settings.xml", "<ScriptureText/>")
    english = write("en/01GEN.SFM", book(["Not translated."], "GEN")).parent
    write("sv/glossary.usfm", "\\id GLO\n\\mt Ord\n")
    swedish = write("sv/a.usfm", book([*SWEDISH, "Bara här."])).parent
    assert read_parallel([english, swedish], "sv").pairs == PAIRS
    assert "only one side has them: 1 (RUT 1:4)" in caplog.text
    write("sv/b.usfm", book(SWEDISH))
    with pytest.raises(CmtbError, match="RUT 1 is in both"):
        read_parallel([english, swedish], "sv")


def test_verses_that_are_translated_together_make_one_pair(read, write):
    together = [PAIRS[0], (" ".join(ENGLISH[1:]), " ".join(SWEDISH[1:]))]
    ranged = lines([SWEDISH[0], together[1][1], "<range>"])
    assert (
        read(BOOK, book(SWEDISH).replace("\\v 2", "\\v 2-3").replace("\\v 3", "")).pairs == together
    )
    assert read(lines(ENGLISH), ranged).pairs == together
    with pytest.raises(CmtbError, match=r"do not say which verses.*\n.*vref"):
        read(BOOK, ranged)
    write("vref.txt", lines("abc", "RUT 1:{n}"))
    assert read(BOOK, ranged).pairs == together


def test_verse_numbers_that_start_again_are_cut_off(read):
    assert read(lines(ENGLISH) * 2, lines(SWEDISH, "{n} {text}") * 2).pairs == PAIRS * 2


def test_a_chapter_that_is_numbered_differently_is_skipped(read, caplog):
    verses = ["la " * length for length in (2, 9, 3, 12, 1, 8, 2)]
    assert len(read(book(verses), book(verses[:-1])).pairs) == 6
    assert (
        read(book(verses, "PSA") + BOOK, book(["Titel", *verses], "PSA") + book(SWEDISH)).pairs
        == PAIRS
    )
    assert "number their verses differently: 1 (PSA 1)" in caplog.text


def test_bars_and_slashes_that_are_letters_stay(write):
    text = "|ami //ona \\w tsi|x\\w* है |"
    assert read_verses(open_file(write("a", book([text]))))[0].text == "|ami //ona tsi है |"


@pytest.mark.parametrize(
    "text",
    [
        '\\zaln-s |x-strong="G1"\\*\\w We|x-n="1"\\w*\\zaln-e\\*\n\\w saw|x-n="1"\\w* it.\n\\ts\\*',
        '\\k-s | x-tw="a"\n\\w We|a\\w*\n\\k-e\\* saw it.',
        "\\va 2\\va* \\vp 1b\\vp* We~saw \\fig A heron|a.png|col||||1:1\\fig*it. \\rq Job 1\\rq*",
        '\\qt-s |who="Ana"\\*We \\nd saw\\nd*\\qt-e\\* // it.\n\\d A title\n\\qa Beth',
        "We\n\\tr \\tc1 saw\\tc2 it.\n\\rem check this\n\\esb\n\\p An aside.\n\\esbe",
        "We saw\n\\li1 it.\\f + \\ft A note that is left open.\n\\v 2 Next.",
    ],
    ids=range(6),
)
def test_markup_leaves_only_the_verse(text, write):
    assert read_verses(open_file(write("a", book([text]))))[0].text == "We saw it."


def test_a_book_is_parsed_verse_by_verse(write):
    sentences = read_sentences(write("a", book(["It waits. We go.", "Then"])), "en")
    assert [(x.comment("sent_id"), x.comment("verse"), x.text) for x in sentences] == [
        ("RUT_1_1_1", "RUT 1:1", "It waits."),
        ("RUT_1_1_2", "RUT 1:1", "We go."),
        ("RUT_1_2_1", "RUT 1:2", "Then"),
    ]


def test_a_memory_names_its_own_pivot(read):
    memory = SOURCES["TMX"][0].replace('lang="en"', 'lang="fr-CA"')
    assert read(memory).pivot == "fr"
    with pytest.raises(CmtbError, match=r"does not pair sv with de.\nIts languages are: sv, fr"):
        read(memory, pivot="de")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([lines(ENGLISH), lines(SWEDISH[:2])], "has 2 lines but"),
        ([BOOK], "is a USFM book"),
        ([BOOK, book(SWEDISH, "JOB")], "no book in common"),
        ([BOOK, BOOK.partition("\n")[2]], "line 3: a chapter of no book"),
        ([lines(ENGLISH), "<html><p>Hej</p></html>"], "is XML or HTML"),
        ([lines(ENGLISH)], "has one column"),
    ],
)
def test_what_cannot_be_paired_is_refused(contents, message, read):
    with pytest.raises(CmtbError, match=message):
        read(*contents)
