"""Spreadsheets, and text with tabs, commas or semicolons, as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import split_tokens
from cmtb_plugin.errors import CmtbError, import_optional

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_TWO_WORDS = re.compile(r" *\S*[^\s,;:=] +\S+ *")
_DECLARED = re.compile(r'"?sep=(.)"?\s*')
"""Excel's way to name the separator."""
_ROWS_THAT_MUST_AGREE = 0.6

Numbered = Sequence[tuple[int, str]]


class Row(NamedTuple):
    number: int
    cells: list[str]
    """Stripped. A cell may hold line breaks."""

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Table(NamedTuple):
    name: str
    rows: list[Row]
    """Without the empty ones."""
    separator: str | None = None
    """None for a spreadsheet."""

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    def error(self, row: Row, message: str) -> CmtbError:
        return CmtbError(f"{self.name}, {self.unit} {row.number}: {message}")


def read_sheets(file: Input) -> list[Table]:
    """The visible sheets that hold something, of a workbook of Excel or LibreOffice."""
    calamine = import_optional("python_calamine", "Run: pip install python-calamine")
    with file.stream:
        content = io.BytesIO(file.stream.read())
    tables = []
    try:
        book = calamine.CalamineWorkbook.from_filelike(content)
        for about in book.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible:
                values = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
                rows = [Row(n, list(map(_shown, cells))) for n, cells in enumerate(values, 1)]
                tables.append(Table(f"{file.name}, sheet {about.name}", _filled(rows)))
    except calamine.CalamineError as error:
        raise CmtbError(
            f"{file.name} cannot be read as a spreadsheet: {error}.\n"
            "Save it as .xlsx, .ods or CSV, without a password."
        ) from error
    return [table for table in tables if table.rows]


def text_table(name: str, lines: Numbered, separators: str = "") -> Table:
    """Cells end at tabs, or else at the one of `separators` that most lines agree on.

    A space among those stands for lines of just two words, as MUSE's word lists have.
    """
    if lines and (declared := _DECLARED.fullmatch(lines[0][1])):
        return Table(name, _split(lines[1:], declared[1]), declared[1])
    filled = [line for _, line in lines if line.strip()]
    if 2 * sum("\t" in line.strip(" ") for line in filled) < len(filled):
        tables = [Table(name, _split(lines, mark), mark) for mark in separators if mark != " "]
        best = max(tables, key=_agreement, default=None)
        if best and _agreement(best) > _ROWS_THAT_MUST_AGREE:
            return best
        if " " in separators and all(map(_TWO_WORDS.fullmatch, filled)):
            return Table(name, _filled([Row(n, list(split_tokens(x))) for n, x in lines]), " ")
    return Table(name, _split(lines, "\t"), "\t")


def usual_width(table: Table) -> int:
    widths = Counter(len(row.cells) for row in table.rows if len(row.cells) > 1)
    return max(widths, key=widths.__getitem__, default=0)


def _agreement(table: Table) -> float:
    width = usual_width(table)
    return sum(len(row.cells) == width for row in table.rows) / max(len(table.rows), 1)


def _split(lines: Numbered, separator: str) -> list[Row]:
    """As a spreadsheet quotes its cells, unless the quotes turn out to be part of the text."""
    texts = (line + "\n" for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    rows, start = [], 0
    try:
        for cells in reader:
            tabbed = [cell for cell in cells if "\t" in cell] if separator == "\t" else []
            if any(len(cells) == 1 or "\n" in cell or cell.isspace() for cell in tabbed):
                raise csv.Error
            rows.append(Row(lines[start][0], [cell.strip() for cell in cells]))
            start = reader.line_num
    except csv.Error:
        rows = [Row(number, _cells(line, separator)) for number, line in lines]
    return _filled(rows)


def _cells(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cell = rf'{mark}( *"(?:[^"\t]|"")*" *(?={mark}|$)|[^{mark}]*)'
    texts = [text.strip() for text in re.findall(cell, separator + line)]
    return [x[1:-1].replace('""', '"') if _QUOTED.fullmatch(x) else x for x in texts]


def _filled(rows: list[Row]) -> list[Row]:
    return [row for row in rows if any(row.cells)]


def _shown(value: object) -> str:
    """A spreadsheet turns 7 into 7.0, and the word "true" into a truth value."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
