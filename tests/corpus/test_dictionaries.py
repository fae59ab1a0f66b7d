import pytest

from cmtb_plugin.corpus.dictionaries import read_dictionary
from cmtb_plugin.corpus.options import COLUMN_ROLES, Choice, ReadOptions
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.errors import CmtbError
from tests.corpus.sheets import workbook

ROWS = [("heron", "häger", "n"), ("give up", "ge upp", "v. tr."), ("grey", "grå", "Adjective")]
TAGGED = [
    Entry("heron", "häger", "NOUN"),
    Entry("give up", "ge upp", "VERB"),
    Entry("grey", "grå", "ADJ"),
]
UNTAGGED = [Entry(*entry[:2]) for entry in TAGGED]


def table(row, header=""):
    return header + "".join(row.format(*cells, n=n) + "\n" for n, cells in enumerate(ROWS, 1))


@pytest.fixture
def read(write):
    def read(content, *columns, pivot=None):
        choices = tuple(Choice.parse(column, COLUMN_ROLES) for column in columns)
        return read_dictionary(write("words", content), "sv", pivot, ReadOptions(columns=choices))

    return read


@pytest.mark.parametrize(
    "content",
    [
        table("{0}\t{1}\t{2}"),
        table("{0},{1},{2}").encode("utf-8-sig"),
        table('"{0}"; "{1}"; "{2}"', "sep=;\n"),
        table("{0}\t{1}\t{2}").encode("utf-16"),
        table("{n}\t{0}\t{1}\t{2}"),
        table("{0}\t{2}\t{1}"),
        table("{1},{2},{0},x", "My words,,,\n,,,\nHeadword,Part of speech,Gloss,Notes\n"),
        table("{1}|{0}|{2}", "svenska|ENGLISH|POS\n"),
        table("{n};{1};{0};{2}", "ID;sv;en;category\n"),
        workbook(
            About=[["By Ana"]],
            Words=[["Swedish", "English gloss", "Word class"], *([b, a, c] for a, b, c in ROWS)],
        ),
        workbook(Sheet1=[[n, *row] for n, row in enumerate(ROWS)]),
    ],
    ids=range(11),
)
def test_a_table_as_people_keep_it_gives_the_same_entries(content, read):
    assert read(content) == {"en": TAGGED}


@pytest.mark.parametrize(
    "row", ["{0},{1}", "{0} = {1}", "{0}: {1}", "{0}\t\t{1}", "{0}\t{1}\t0.{n}"]
)
def test_two_columns_need_no_header(row, read):
    assert read(table(row)) == {"en": UNTAGGED}


@pytest.mark.parametrize(
    "first", [("word", "ord"), ("a", "en"), ("English teacher", "engelsklärare"), ("type", "typ")]
)
def test_an_entry_is_not_taken_for_a_header(first, read):
    assert read("\t".join(first) + "\n" + table("{0}\t{1}"))["en"] == [Entry(*first), *UNTAGGED]


@pytest.mark.parametrize("before", ["", "dog\thund\n", "dog\thund\tnoun\n"])
def test_an_empty_cell_does_not_shift_the_next_one(before, read, caplog):
    entries = read(before + "cat\t\tnoun\notter\tutter\n")["en"]
    assert "cat" not in [entry.pivot_word for entry in entries]
    assert "skipped with an empty side: 1 line" in caplog.text


def test_each_sense_of_a_cell_is_an_entry(read):
    found = read(
        '"1. big, large (of things, mostly)\n2. old",stor\nto go/walk,"gå; vandra"\n"1,000",tusen\n'
    )
    assert [entry[:2] for entry in found["en"]] == [
        ("big", "stor"),
        ("large", "stor"),
        ("old", "stor"),
        ("go", "gå"),
        ("go", "vandra"),
        ("walk", "gå"),
        ("walk", "vandra"),
        ("1,000", "tusen"),
    ]


def test_each_named_language_is_a_pivot(read):
    text = "Шведский\tРусский\tFrançais\nhäger\tцапля\théron\nutter\t\tloutre\n"
    french = [Entry("héron", "häger"), Entry("loutre", "utter")]
    assert read(text) == {"ru": [Entry("цапля", "häger")], "fr": french}
    assert read(text, pivot="fr") == {"fr": french}
    with pytest.raises(CmtbError, match="no translations in de, but in"):
        read(text, pivot="de")


def test_glosses_count_beside_a_named_language(read):
    found = read("Lexeme,Gloss,French,Source\nhäger,heron,héron,Ana\n")
    assert found == {"fr": [Entry("héron", "häger")], "en": [Entry("heron", "häger")]}


def test_a_list_without_a_header_is_not_blindly_taken_for_english_first(read):
    english = "water house child mother father night morning river mountain bird".split()
    english += "think walk through with should would which where little young".split()
    assert read("".join(f"ɓaŋ{'ɔ' * n}\t{x}\n" for n, x in enumerate(english)))["en"][0] == Entry(
        "water", "ɓaŋ"
    )
    russian = "большая река\tflod\nчеловек\tmänniska\nговорить\ttala\n"
    with pytest.raises(CmtbError, match=r"no column in English.\n.*--source-lang"):
        read(russian)
    assert read(russian, pivot="ru")["ru"][1] == Entry("человек", "människa")


def test_unclear_columns_are_listed_with_the_flag_that_chooses(read):
    text = table("{1}\tx {1}\t{0}", "A\tB\tC\n")
    with pytest.raises(CmtbError, match=r"columns are 1: .*\n.*--column"):
        read(text)
    assert read(text, "words=A", "translation=3") == {"en": UNTAGGED}


LIFT = """<lift><entry>
<lexical-unit><form lang="sv-fonipa"><text>hɛ:gər</text></form>
<form lang="sv"><text>h<span>ä</span>ger</text></form></lexical-unit>
<sense><grammatical-info value="Noun"/><gloss lang="en"><text>grey_heron</text></gloss>
<definition><form lang="ru"><text>цапля; большая серая птица на длинных ногах</text></form>
</definition>
<subsense><gloss lang="en"><text>egret</text></gloss></subsense></sense></entry>
<entry><lexical-unit><form lang="sv"><text>en</text></form></lexical-unit>
<trait name="morph-type" value="suffix"/>
<sense><grammatical-info value="Noun"/><gloss lang="en"><text>DEF.SG</text></gloss></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="sv"><text>fel</text></form></lexical-unit>
<sense><gloss lang="en"><text>wrong</text></gloss></sense></entry></lift>"""
MDF = r"""\_sh v3.0  400  MDF 4.0
\lx gå
\va gånga
\ps vi
\sn 1
\ge walk ; go.on
\gn idti
\sn 2
\de leave
\ps n
\ge gait
\se gå ut
\ge exit
\ps v
\se gående
"""


def test_lift_gives_each_sense_in_each_language(read):
    assert read(LIFT) == {
        "en": [
            Entry("grey heron", "häger", "NOUN"),
            Entry("egret", "häger", "NOUN"),
            Entry("DEF.SG", "-en"),
        ],
        "ru": [Entry("цапля", "häger", "NOUN")],
    }
    assert read(LIFT, "words=sv-fonipa")["ru"][0].word == "hɛ:gər"


def test_mdf_gives_each_sense_its_part_of_speech(read, caplog):
    senses = [("walk", "VERB"), ("go on", "VERB"), ("leave", "VERB"), ("gait", "NOUN")]
    expected = [Entry(gloss, word, tag) for gloss, tag in senses for word in ("gå", "gånga")]
    assert read(MDF.replace("\\gn idti\n", "")) == {
        "en": [*expected, Entry("exit", "gå ut", "VERB")]
    }
    assert "without a gloss or a short definition: 1 sense (gående)" in caplog.text
    national = {"tpi": [Entry("idti", word, "VERB") for word in ("gå", "gånga")]}
    assert read(MDF, pivot="tpi") == read(MDF, "translation-tpi=gn") == national


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("{0}\t{1}") + "give up\n", "line 4: 1 column where 2"),
        (table("{0},{1}") + "big, large,stor\n", "line 4: 3 columns where 2"),
        ("English,Swedish\n", "nothing but a header"),
        ("\n", "holds no word"),
        ("<tmx/>", "is a TMX translation memory"),
        (workbook(A=[["a", "b"]])[:60], "cannot be read as a spreadsheet"),
    ],
    ids=range(6),
)
def test_what_is_ambiguous_or_no_word_list_is_refused(content, message, read):
    with pytest.raises(CmtbError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("vt", "VERB"),
        ("Auxiliary verb", "AUX"),
        ("verbal noun", "NOUN"),
        ("Proper  Noun", "PROPN"),
        ("n5", "NOUN"),
        ("nom propre", "PROPN"),
        ("Subordinating connective", "SCONJ"),
        ("сущ.", "NOUN"),
        ("Pro-adverb", "ADV"),
        ("sym", "SYM"),
        ("vt/vi", "VERB"),
        ("n/v", None),
        ("verb suffix", None),
        ("ideophone", None),
        ("", None),
    ],
)
def test_parts_of_speech_become_universal_tags(name, tag):
    assert universal_tag(name) == tag
