"""Word lists as a data folder stores them: a pivot word, a word, and maybe a tag, with tabs."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from cmtb_plugin.corpus.lines import Lines, display_name, one_line, read_lines
from cmtb_plugin.corpus.parallel import counted
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.tables import Row, Table, text_table
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    pivot_word: str
    word: str
    tag: str | None = None


def format_entry(entry: Entry) -> str:
    """A line of a stored word list, without its end."""
    return "\t".join(filter(None, entry))


def read_entries(path: PathLike) -> list[Entry]:
    """In the file's order, in NFC. `dictionaries.read_dictionary` reads all other layouts."""
    table = word_table(display_name(path), read_lines(path), " ")
    for row in table.rows:
        has_more = any(row.cells[3:]) or (row.cell(2) and not universal_tag(row.cell(2)))
        if len(row.cells) < 2 or (has_more and all(row.cells[:2])):
            raise table.error(
                row,
                "a pivot word, a tab and a word are expected, and at most a part of speech after "
                "them.\n`cmtb data add --word-list` takes other layouts.",
            )
    return [
        Entry(one_line(row.cell(0)), one_line(row.cell(1)), universal_tag(row.cell(2)))
        for row in complete_rows(table, table.rows, 1, [0], "word")
    ]


def word_table(name: str, lines: Lines, separators: str) -> Table:
    """Without comments, and without the tabs that only line the words up."""
    kept = [(n, x) for n, x in lines if not x.startswith("#") or "\t" in x.rstrip()]
    table = text_table(name, kept, separators)
    return table._replace(rows=_closed_up(table.rows)) if table.separator == "\t" else table


def complete_rows(
    table: Table, rows: Sequence[Row], own: int, others: Sequence[int], unit: str
) -> list[Row]:
    """Those with the language's own cell and a translation. The rest are reported."""
    kept, skipped = [], []
    for row in rows:
        is_complete = row.cell(own) and any(map(row.cell, others))
        kept += [row] * bool(is_complete)
        skipped += [row.number] * (not is_complete)
    if not kept:
        raise CmtbError(f"{table.name} holds no {unit} with a translation.")
    if skipped:
        listed = counted(skipped, table.unit)
        logger.warning("%s: skipped with an empty side: %s.", table.name, listed)
    return kept


def _closed_up(rows: list[Row]) -> list[Row]:
    """Tabs line words up if only the shorter words have several. Else they leave a cell empty."""
    filled = [[cell for cell in row.cells if cell] for row in rows]
    if any(len(cells) > 2 for cells in filled):
        return rows
    pairs = [(row, cells) for row, cells in zip(rows, filled, strict=True) if len(cells) == 2]
    gaps = [cells for row, cells in pairs if row.cells[:2] != cells]
    plain = [len(cells[0]) for row, cells in pairs if row.cells[:2] == cells]
    shortest = min(plain, default=None)
    if not gaps or all(universal_tag(second) for _, second in gaps):
        return rows
    if shortest is not None and any(len(first) >= shortest for first, _ in gaps):
        return rows
    return [
        Row(row.number, cells) if len(cells) == 2 else Row(row.number, [*cells, ""])
        for row, cells in zip(rows, filled, strict=True)
    ]
