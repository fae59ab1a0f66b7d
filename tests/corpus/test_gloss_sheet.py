import pytest

from cmtb_plugin.corpus.gloss_sheet import gloss_table, label_sheet
from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.errors import CmtbError
from tests.glossed import glossed

CORPUS = [glossed("=ka/=NARR =ka/=NARR kelos/see-3S tamu/USA-ZZ")]
SHEET = label_sheet(CORPUS, GlossTable())


def table_of(text, tmp_path):
    (tmp_path / "labels.tsv").write_bytes(text.encode())
    return gloss_table(CORPUS, tmp_path / "labels.tsv")


def test_the_commonest_label_is_first_and_no_cell_is_a_formula():
    rows = [line.split("\t") for line in SHEET.splitlines()]
    assert rows[1] == ["NARR", "2", "NARR", "", "AUX", "did", "“=ka” =NARR"]
    assert [row[0] for row in rows[2:]] == ["S", "USA", "ZZ"]


def test_a_sheet_that_is_not_edited_changes_nothing(tmp_path):
    assert table_of(SHEET, tmp_path) == GlossTable()


@pytest.mark.parametrize("separator", "\t;,")
def test_edits_win_however_the_sheet_is_saved(separator, tmp_path):
    edited = SHEET.replace("2\tNARR", "2\terg").replace("1\tUSA", "1\tLexical")
    edited = edited.replace("1\tZZ\t", "1\tZZ\tnumber = plur").replace("label", "Label")
    table = table_of("\ufeff\n" + edited.replace("\t", separator).replace("\n", "\r\n"), tmp_path)
    assert table.read("=NARR")[:1] + table.read("=NARR")[3:] == ("by", ("Case=Erg",), "ADP")
    assert (table.read("USA-ZZ").reading, table.read("USA-ZZ").features) == (
        "USA",
        ("Number=Plur",),
    )
    assert table_of(label_sheet(CORPUS, table), tmp_path) == table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label\ttag\nZZ\tnoon", "line 2: NOON is no tag"),
        ("label\tfeatures\nZZ\tergative", "line 2: 'ergative' is no feature"),
        ("label\ttag\nZZ\tADP\nZZ\tAUX", "line 3: an earlier row"),
        ("label\ttag\n3SG.ZZ\tADP", "line 2: '3SG.ZZ' is not one label"),
        ("ZZ\tADP", "no row names the columns"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message, tmp_path):
    with pytest.raises(CmtbError, match=message):
        table_of(text, tmp_path)
