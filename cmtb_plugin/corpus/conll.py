"""CoNLL-U and CoNLL-X, read so that writing CoNLL-U back changes nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.corpus.lines import Lines, display_name, line_error, read_lines
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, text_output

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
COLUMNS_COMMENT = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
"""Names the columns of a CoNLL-U Plus file."""

_RANGE_OR_EMPTY_NODE = re.compile(r"(\d{1,9})-(\d{1,9})|\d+\.\d+")
_FEATS, _HEAD, _DEPS, _MISC = map(COLUMNS.index, ("FEATS", "HEAD", "DEPS", "MISC"))
_SPACED_SIGN = re.compile(r" *([=|,]) *")
_TEXT_COMMENT = re.compile(r"#\s*text\w*\s*=")
_SPACED_ROW = re.compile(r"1(-\d+)?[ ,;].*(_|[ ,;]0[ ,;])")


class _Range(NamedTuple):
    last: int
    line: int


_NO_RANGE = _Range(0, 0)


def read_conllu(path: PathLike) -> Iterator[Sentence]:
    """Sentences, with or without heads, one at a time."""
    return parse_conllu(read_lines(path), path)


def read_trees(path: PathLike) -> list[Tree]:
    """A treebank: every sentence must be one single-rooted tree."""
    trees = [sentence.as_tree() for sentence in read_conllu(path)]
    if not trees:
        raise CmtbError(f"{display_name(path)} holds no sentence.")
    return trees


def read_partial_trees(path: PathLike) -> list[Sentence]:
    """As `read_annotated`, for a file that must have some arc."""
    sentences = read_annotated(path)
    if all(head is None for sentence in sentences for head in sentence.heads):
        raise CmtbError(f"{display_name(path)} holds no word with a HEAD.")
    return sentences


def read_annotated(path: PathLike) -> list[Sentence]:
    """Sentences in which any HEAD may be _, but whose known arcs fit into some tree."""
    sentences = list(read_conllu(path))
    if not sentences:
        raise CmtbError(f"{display_name(path)} holds no sentence.")
    for sentence in sentences:
        loose = [number for number, head in enumerate(sentence.heads, 1) if head is None]
        root = sentence.heads.index(0) + 1 if 0 in sentence.heads else min(loose, default=0)
        completed = [
            (0 if number == root else root) if head is None else head
            for number, head in enumerate(sentence.heads, 1)
        ]
        sentence.as_tree(heads=tuple(completed))
    return sentences


def parse_conllu(lines: Lines, path: PathLike) -> Iterator[Sentence]:
    # One sentence is held back, so that comments at the end of the file have a place.
    held: Sentence | None = None
    for count, (first_line, rows, other_lines) in enumerate(_blocks(lines, path), 1):
        if rows:
            if held is not None:
                yield held
            _, words, lemmas, tags, fine_tags, features, heads, labels, enhanced, misc = zip(
                *rows, strict=True
            )
            numbers = tuple([None if head == BLANK else int(head) for head in heads])
            place = Place(display_name(path), count, first_line)
            columns = (words, lemmas, tags, fine_tags, features, numbers, labels, enhanced, misc)
            held = Sentence(*columns, tuple(other_lines), place)
        elif held is not None:
            trailing = tuple((len(held), line) for _, line in other_lines)
            held = replace(held, other_lines=held.other_lines + trailing)
    if held is not None:
        yield held


def _blocks(
    lines: Lines, path: PathLike
) -> Iterator[tuple[int, list[list[str]], list[tuple[int, str]]]]:
    first_line, last_range = 0, _NO_RANGE
    columns: tuple[str, ...] = COLUMNS
    rows: list[list[str]] = []
    other_lines: list[tuple[int, str]] = []
    for number, line in lines:
        trimmed = line.strip(" \t")
        if not trimmed or trimmed.isspace():
            if rows:
                _check_end(last_range, len(rows), path)
                yield first_line, rows, other_lines
                rows, other_lines, last_range = [], [], _NO_RANGE
        elif trimmed[0] == "#":
            if declared := COLUMNS_COMMENT.match(trimmed):
                columns = _declared_columns(declared[1], path, number)
            # Sentences are written with the usual columns, so a comment that names others goes.
            if not declared or columns == COLUMNS:
                other_lines.append((len(rows), line.lstrip(" \t")))
        elif not rows and _goes_on(other_lines, trimmed):
            other_lines[-1] = 0, f"{other_lines[-1][1].rstrip()} {trimmed}"
        else:
            row = _split_row(trimmed, columns, path, number)
            if row[0] == str(len(rows) + 1):
                head = row[_HEAD]
                if head != BLANK and not (head.isdecimal() and len(head) < 10):
                    raise line_error(path, number, f"HEAD is {head!r}, not a word's number or _.")
                first_line = first_line if rows else number
                rows.append(row)
            elif numbers := _RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
                if numbers[1]:
                    last_range = _checked_range(numbers, len(rows), last_range, path, number)
                other_lines.append((len(rows), "\t".join(row)))
            else:
                cure = "\nLeave a blank line between sentences." if row[0] == "1" else ""
                raise line_error(
                    path, number, f"ID is {row[0]!r} where {len(rows) + 1} is expected.{cure}"
                )
    _check_end(last_range, len(rows), path)
    if rows or other_lines:
        yield first_line, rows, other_lines


def _goes_on(comments: list[tuple[int, str]], line: str) -> bool:
    """Whether this is the rest of `# text`, which some editors write with its line breaks."""
    is_row = "\t" in line or _SPACED_ROW.match(line)
    return not is_row and bool(comments) and bool(_TEXT_COMMENT.match(comments[-1][1]))


def _checked_range(
    numbers: re.Match[str], words_before: int, previous: _Range, path: PathLike, number: int
) -> _Range:
    first, last = int(numbers[1]), int(numbers[2])
    if not previous.last < first == words_before + 1 <= last:
        raise line_error(
            path,
            number,
            f"the range {numbers[0]} does not fit here.\n"
            "A range runs upwards from the word in the next row, and overlaps no other.",
        )
    return _Range(last, number)


def _check_end(last_range: _Range, words: int, path: PathLike) -> None:
    if last_range.last > words:
        raise line_error(path, last_range.line, f"the range runs past the last word, {words}.")


def _declared_columns(names: str, path: PathLike, number: int) -> tuple[str, ...]:
    columns = tuple(names.split())
    if extra := [name for name in columns if name not in COLUMNS]:
        raise line_error(
            path,
            number,
            f"the column {extra[0]} is not one of CoNLL-U's ten, and would be lost.\n"
            "Cut it from the rows and from global.columns.",
        )
    if len(set(columns)) < len(columns) or not {"ID", "FORM"} <= set(columns):
        raise line_error(path, number, "global.columns must name ID and FORM, and no column twice.")
    return columns


def _split_row(line: str, columns: tuple[str, ...], path: PathLike, number: int) -> list[str]:
    """The ten cells of CoNLL-U."""
    row = line.split("\t")
    if len(row) != len(columns):
        raise line_error(
            path,
            number,
            f"{len(row)} column{'s' * (len(row) > 1)} where {len(columns)} are expected.\n"
            "Separate the columns of CoNLL-U by single tabs.",
        )
    if " " in line:
        row = [cell.strip(" ") for cell in row]
    if "" in row:
        raise line_error(path, number, f"{columns[row.index('')]} is empty; write _ for no value.")
    if columns is not COLUMNS:
        cells = dict(zip(columns, row, strict=True))
        row = [cells.get(name, BLANK) for name in COLUMNS]
    if " " in row[_FEATS]:
        row[_FEATS] = _SPACED_SIGN.sub(r"\1", row[_FEATS])
    # A bare number is never DEPS, but CoNLL-X's PHEAD. PDEPREL follows it.
    if row[_DEPS].isdecimal():
        row[_DEPS] = BLANK
        if "=" not in row[_MISC]:
            row[_MISC] = BLANK
    return row


def format_conllu(sentence: Sentence) -> str:
    rows = zip(
        map(str, range(1, len(sentence) + 1)),
        sentence.words,
        sentence.lemmas,
        sentence.tags,
        sentence.fine_tags,
        sentence.features,
        [BLANK if head is None else str(head) for head in sentence.heads],
        sentence.labels,
        sentence.enhanced,
        sentence.misc,
        strict=True,
    )
    lines = list(map("\t".join, rows))
    for position, line in reversed(sentence.other_lines):
        lines.insert(position, line)
    return "\n".join(lines) + "\n\n"


def write_conllu(sentences: Iterable[Sentence], path: PathLike | None) -> None:
    """Write to a file, atomically, or to standard output for None."""
    with text_output(path) as file:
        file.writelines(map(format_conllu, sentences))
