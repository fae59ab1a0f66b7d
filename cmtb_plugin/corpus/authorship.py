"""Who wrote each cell of a parsed sentence: a model or its user.

A parse leaves a record in each word's MISC, such as `Cmtb=q7Hc2xP0aZ4kk`: a checksum of the form,
and one of each cell as it was written. A cell that no longer fits its checksum is the user's.

The record travels with its word when an editor splits, joins or renumbers. For the same reason a
head is not known by its number, but by the checksum of the form in its own record.
"""

import enum
import functools
import itertools
import re
import string
import zlib
from bisect import bisect
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from cmtb_plugin.corpus.sentence import BLANK, Kind, Sentence

RECORD = "Cmtb"
CHECKED = "checked"


class Author(enum.IntEnum):
    MODEL = 0
    INPUT = 1
    """A tag, lemma or feature that came with the parser's input. Kept arcs are the user's."""
    USER = 2


Authors = dict[str, list[Author]]
"""By the name of a column of `Sentence`, one for each word."""

_FORM = slice(0, 2)
_CELLS = {
    "heads": slice(2, 5),
    "labels": slice(5, 7),
    "tags": slice(7, 9),
    "features": slice(9, 11),
    "lemmas": slice(11, 13),
}
COLUMNS = tuple(_CELLS)
ARC = ("heads", "labels")
_SEEN_WITH = dict.fromkeys(COLUMNS, "tags") | {"heads": "labels", "labels": "heads"}

_DIGITS = string.digits + string.ascii_letters
_KEPT = "-"
"""Fills the place of a cell that was the user's already."""
_ITEM = re.compile(rf"(?:^|\|){RECORD}=([0-9A-Za-z-]{{13}})(?=\||$)")
_MARK = re.compile(rf"#\s*{CHECKED}\s*(?:[=:]\s*(.*?))?\s*", re.IGNORECASE)
_NOT_YET = {"", "no", "n", "false", "0", "not yet", "partly", "todo"}


def has_record(sentence: Sentence) -> bool:
    return f"{RECORD}=" in "|".join(sentence.misc) and any(map(_ITEM.search, sentence.misc))


def checked_mark(sentence: Sentence) -> bool | None:
    """What the comment `# checked = yes` says, if it is there. A name or a date is a yes too."""
    marks = filter(None, (_MARK.fullmatch(line) for _, line in sentence.other_lines))
    return max((mark[1] is None or mark[1].lower() not in _NOT_YET for mark in marks), default=None)


def is_checked(sentence: Sentence) -> bool:
    return bool(checked_mark(sentence))


def with_checked(sentence: Kind, value: str | None = "yes") -> Kind:
    """None takes the comment away."""
    lines = [item for item in sentence.other_lines if not _MARK.fullmatch(item[1])]
    if value is not None:
        end = sum(position == 0 and line.startswith("#") for position, line in lines)
        lines.insert(end, (0, f"# {CHECKED} = {value}"))
    return replace(sentence, other_lines=tuple(lines))


def authors_of(sentence: Sentence) -> Authors:
    """By the record alone. What a word without one has is the user's.

    Whoever changes half of an arc has seen the other half, and likewise the tag under a new
    feature or lemma. A cell that is emptied asks for a new guess, but a word may have no features.
    """
    records = _records(sentence)
    values = _values(sentence, _forms(sentence, records))
    authors = {
        column: [
            _author(record[span], value, column) if record else Author.USER
            for record, value in zip(records, values[column], strict=True)
        ]
        for column, span in _CELLS.items()
    }
    columns = {column: own for column, own in authors.items() if Author.USER in own}
    cells = [
        (c, word) for c, own in columns.items() for word, by in enumerate(own) if by == Author.USER
    ]
    for column, word in cells:
        record, seen = records[word], _SEEN_WITH[column]
        if _is_blank(sentence, column, word) and not (record and column == "features"):
            authors[column][word] = Author.MODEL
        elif _KEPT not in record[_CELLS[column]] and not _is_blank(sentence, seen, word):
            authors[seen][word] = Author.USER
    return authors


def with_record(sentence: Kind, authors: Authors, new: Collection[int] = ()) -> Kind:
    """`new` has the `new_words` of the sentence before this parse."""
    forms = list(map(_checksum, sentence.words, itertools.repeat(2)))
    for word in new:
        forms[word] = _KEPT * 2
    values = _values(sentence, forms)
    cells = (
        map(_checksum, values[column], itertools.repeat(span.stop - span.start), authors[column])
        for column, span in _CELLS.items()
    )
    starts = map(_start_of_item, without_record(sentence).misc)
    return replace(sentence, misc=tuple(map("".join, zip(starts, forms, *cells, strict=True))))


def without_record(sentence: Kind) -> Kind:
    if not has_record(sentence):
        return sentence
    misc = (_ITEM.sub("", items).lstrip("|") or BLANK for items in sentence.misc)
    return replace(sentence, misc=tuple(misc))


def emptied(sentence: Sentence, authors: Authors) -> Sentence:
    """Without the record, and with _ in the cells that `authors` gives to a model."""
    columns: dict[str, Any] = {
        column: tuple(
            _blank(column) if author == Author.MODEL else cell
            for cell, author in zip(getattr(sentence, column), own, strict=True)
        )
        for column, own in authors.items()
    }
    return Sentence(**vars(without_record(sentence)) | columns)


def users_part(sentence: Sentence) -> Sentence:
    """Without what a model wrote. All of a checked sentence is the user's."""
    if is_checked(sentence) or not has_record(sentence):
        return without_record(sentence)
    return emptied(sentence, authors_of(sentence))


def is_changed(sentence: Sentence, columns: Iterable[str] = COLUMNS) -> bool:
    """Whether the user has written in one of the columns since the last parse."""
    records, authors = _records(sentence), authors_of(sentence)
    return any(
        author == Author.USER and _KEPT not in record[_CELLS[column]]
        for column in columns
        for author, record in zip(authors[column], records, strict=True)
    )


def is_touched(sentence: Sentence) -> bool:
    """Whether any word or cell is the user's."""
    authors = authors_of(sentence).values()
    return bool(new_words(sentence)) or any(Author.USER in own for own in authors)


def new_words(sentence: Sentence) -> list[int]:
    """The indices of the words that the user has respelt, split, joined or added."""
    pairs = enumerate(zip(_records(sentence), sentence.words, strict=True))
    return [at for at, (record, word) in pairs if record[_FORM] != _checksum(word, 2)]


def handed_columns(sentence: Sentence) -> set[str]:
    """The columns in which the parser was handed some cell, as far as the sentence tells."""
    if is_checked(sentence):
        return set(COLUMNS)
    if not has_record(sentence):
        return set()
    records, authors = _records(sentence), authors_of(sentence)
    return {
        column
        for column, span in _CELLS.items()
        if Author.INPUT in authors[column] or any(r and _KEPT in r[span] for r in records)
    }


def _blank(column: str) -> str | None:
    return None if column == "heads" else BLANK


def _is_blank(sentence: Sentence, column: str, word: int) -> bool:
    return bool(getattr(sentence, column)[word] == _blank(column))


def _records(sentence: Sentence) -> list[str]:
    """Empty for a word that has none."""
    return [found[1] if (found := _ITEM.search(misc)) else "" for misc in sentence.misc]


def _forms(sentence: Sentence, records: Sequence[str]) -> list[str]:
    pairs = zip(records, sentence.words, strict=True)
    return [record[_FORM] or _checksum(word, 2) for record, word in pairs]


def _values(sentence: Sentence, forms: Sequence[str]) -> dict[str, Sequence[str]]:
    """What the checksums are made of. A head is "the second word to the left with this form"."""
    numbers: dict[str, list[int]] = {}
    for number, form in enumerate(forms, 1):
        numbers.setdefault(form, []).append(number)

    heads = []
    for number, head in enumerate(sentence.heads, 1):
        if not head or head > len(forms):
            heads.append(str(head))
        else:
            alike = numbers[form := forms[head - 1]]
            heads.append(f"{form}{bisect(alike, head) - bisect(alike, number)}")
    return {
        "heads": heads,
        "labels": sentence.labels,
        "tags": sentence.tags,
        "features": list(map(_in_order, sentence.features)),
        "lemmas": sentence.lemmas,
    }


@functools.lru_cache(maxsize=1_000)
def _start_of_item(misc: str) -> str:
    return f"{RECORD}=" if misc == BLANK else f"{misc}|{RECORD}="


@functools.lru_cache(maxsize=10_000)
def _in_order(features: str) -> str:
    return "|".join(sorted(features.split("|")))


@functools.lru_cache(maxsize=100_000)
def _author(checksum: str, value: str, column: str) -> Author:
    for author in (Author.MODEL,) if column in ARC else (Author.MODEL, Author.INPUT):
        if checksum == _checksum(value, len(checksum), author):
            return author
    return Author.USER


@functools.lru_cache(maxsize=100_000)
def _checksum(value: str, length: int, author: Author = Author.MODEL) -> str:
    """Files that users keep hold these, so they must never change."""
    if author == Author.USER:
        return _KEPT * length
    number, base = zlib.crc32(value.encode()) + author, len(_DIGITS)
    return "".join(_DIGITS[number // base**place % base] for place in range(length))
