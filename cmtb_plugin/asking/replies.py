"""Finding the rows of trees in a reply, among prose, code fences and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cmtb_plugin.asking.question import ID_PATTERN
from cmtb_plugin.corpus.lines import Lines
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS

_HEADING = re.compile(rf"(?i)({ID_PATTERN})|sent\\?_id\W+([\w-]+)")
_NUMBER = re.compile(r"([0-9]{1,4})(?:[-–]([0-9]{1,4}))?")
_ESCAPED = re.compile(r"\\([_*|\[\]#<>])")


@dataclass(frozen=True)
class Row:
    number: int
    last: int | None
    """Of the range, if the row is that of a multiword token."""
    cells: tuple[str, ...]
    """From FORM on."""

    def __str__(self) -> str:
        return "\t".join(
            [f"{self.number}-{self.last}" if self.last else str(self.number), *self.cells]
        )

    @property
    def looks_whole(self) -> bool:
        """Prose can start with a number too."""
        later = self.cells[1:]
        if self.last is not None:
            return set(later) <= {BLANK}
        has_head = any(cell == BLANK or cell.isdecimal() for cell in later)
        return has_head and any(cell.isupper() or cell in UNIVERSAL_LABELS for cell in later)


@dataclass
class Block:
    """The answer about one sentence."""

    id: str | None
    """As its heading has it."""
    line: int
    rows: list[Row] = field(default_factory=list)


def find_blocks(lines: Lines) -> list[Block]:
    blocks: list[Block] = []
    heading, follows_row = None, False
    for number, line in _without_thoughts(lines):
        row = _row(line)
        rows = blocks[-1].rows if blocks and heading is None else []
        if row is None or not (row.looks_whole or (follows_row and _is_next(row, rows))):
            if found := _HEADING.search(line):
                heading = (found[1] or found[2]).lower()
            follows_row = False
            continue
        if not rows or (row.number == 1 and not follows_row and not _is_next(row, rows)):
            blocks.append(Block(heading, number))
        elif not follows_row and (row.number, row.last) == (rows[-1].number, rows[-1].last):
            # A reply that was cut off, and told to go on, writes its last row again.
            rows.pop()
        blocks[-1].rows.append(row)
        heading, follows_row = None, True
    return blocks


def _is_next(row: Row, rows: list[Row]) -> bool:
    return bool(rows) and row.number == rows[-1].number + (rows[-1].last is None)


def _without_thoughts(lines: Lines) -> Iterator[tuple[int, str]]:
    """Some servers leave a reasoning model's drafts in its reply."""
    thinking = False
    for number, line in lines:
        thinking = thinking or line.lstrip().startswith("<think>")
        if thinking and "</think>" in line:
            thinking, line = False, line.partition("</think>")[2]
        if not thinking:
            yield number, line


def _row(line: str) -> Row | None:
    line = line.strip().removeprefix(">").strip()
    if line.startswith("|"):
        cells = [_ESCAPED.sub(r"\1", cell) for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
    else:
        # A chat window may give spaces for tabs.
        cells = line.split("\t") if line.count("\t") > 2 else line.split()
    cells = list(filter(None, map(str.strip, cells)))
    numbers = _NUMBER.fullmatch(cells[0]) if len(cells) > 1 else None
    if numbers is None:
        return None
    return Row(int(numbers[1]), int(numbers[2]) if numbers[2] else None, tuple(cells[1:]))
