"""Noticing a table where one sentence to a line is expected."""

import csv
import itertools
import re
from collections.abc import Sequence

from cmtb_plugin.corpus.lines import line_error, lookup_form, split_tokens
from cmtb_plugin.storage.atomic import PathLike

SEPARATOR = "|||"
LINES_TO_LOOK_AT = 200

_CHARACTERS_TO_LOOK_AT = 5_000
_FEWEST_NUMBERED_LINES = 3
_ID_FIRST = re.compile(r" *[^\s\d]*\d\S* *\t")
_NUMBER_LAST = re.compile(r"\t *-?\d+([.,]\d+)?\s*$")
_NUMBER_FIRST = re.compile(r'\s*["(\[]?(\d{1,9})["\s.,;:)\]]')
VERSE_NUMBER = re.compile(r"^\s*(\d{1,9})(-\d+)?[.:)]?\s")


def refuse_columns(lines: Sequence[str], path: PathLike, other_side: Sequence[str] = ()) -> None:
    """`other_side` has the sentences that `lines` translate, or the first of them.

    Any one sentence may look like a row, so a file is refused only if most of its lines do.
    """
    sides = itertools.zip_longest(lines[:LINES_TO_LOOK_AT], other_side, fillvalue="")
    rows = {
        number: (line[:_CHARACTERS_TO_LOOK_AT], other)
        for number, (line, other) in enumerate(sides, 1)
        if line.strip()
    }
    faults = {
        f"the lines hold both sides, with ' {SEPARATOR} ' between them": [
            n for n, (line, _) in rows.items() if SEPARATOR in split_tokens(line)
        ],
        "the lines hold the source sentences in a column": [
            n for n, (line, other) in rows.items() if _has_column(line, other)
        ],
        "the first column is a running number or an ID": [
            n for n, (line, _) in rows.items() if _ID_FIRST.match(line)
        ],
        "the lines start with a running number": _numbered(rows),
        "the lines start with verse numbers": (
            list(rows)
            if verse_numbers(lines[:LINES_TO_LOOK_AT]) and not verse_numbers(other_side)
            else []
        ),
        "the last column is a number": [
            n for n, (line, _) in rows.items() if _NUMBER_LAST.search(line)
        ],
    }
    for fault, numbers in faults.items():
        if 2 * len(numbers) > len(rows):
            cure = "Give each line one sentence, and cut the rest away."
            raise line_error(path, numbers[0], f"{fault}.\n{cure}")


def verse_numbers(lines: Sequence[str]) -> list[int]:
    """The numbers that start the lines, if they count up and start again only from 1."""
    filled = [line for line in lines if line.strip()]
    numbers = [int(found[1]) for found in map(VERSE_NUMBER.match, filled) if found]
    counting = sum(after in (1, before + 1) for before, after in itertools.pairwise([0, *numbers]))
    is_counted = len(set(numbers)) >= _FEWEST_NUMBERED_LINES and counting > 0.8 * len(filled)
    return numbers if is_counted else []


def is_numbering(values: Sequence[str]) -> bool:
    """Whether these differ in little but their digits, unlike words with numbers for tones."""
    stems = {re.sub(r"[\d.,:-]+", "", value) for value in values}
    return len(stems) <= 1 + len(values) // 5 and all(re.search(r"\d", value) for value in values)


def _has_column(line: str, sentence: str) -> bool:
    wanted = _letters(sentence)
    if not wanted or wanted not in _letters(line):
        return False
    splits = [line.split("\t"), *(next(csv.reader([line], delimiter=mark)) for mark in ",;")]
    columns = ([*filter(None, map(_letters, cells))] for cells in splits)
    return any(len(cells) > 1 and wanted in cells for cells in columns)


def _letters(text: str) -> str:
    """What tokenising and quoting leave alone."""
    return "".join(filter(str.isalnum, lookup_form(text)))


def _numbered(rows: dict[int, tuple[str, str]]) -> list[int]:
    """Lines whose first number counts the lines. One that both sides have belongs to the text."""
    by_offset: dict[int, list[int]] = {}
    for number, (line, other) in rows.items():
        if (match := _NUMBER_FIRST.match(line)) and not _letters(other).startswith(match[1]):
            by_offset.setdefault(int(match[1]) - number, []).append(number)
    longest = max(by_offset.values(), key=len, default=[])
    return longest if len(longest) >= _FEWEST_NUMBERED_LINES else []
