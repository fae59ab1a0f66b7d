"""A user's parallel text, in any of its formats, as pairs of raw texts."""

import html
import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cmtb_plugin.catalogue.languages import same_language
from cmtb_plugin.corpus.bibles import BOOK_FORMATS, Verse, read_verses
from cmtb_plugin.corpus.columns import SEPARATOR, VERSE_NUMBER, verse_numbers
from cmtb_plugin.corpus.formats import Input, files_in, open_file
from cmtb_plugin.corpus.headings import find_columns, sheets_to_read
from cmtb_plugin.corpus.lines import display_name, one_line, read_lines, split_tokens
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.corpus.parallel import Side, counted, matched_sides, read_side, separated, text_of
from cmtb_plugin.corpus.tables import Table, text_table
from cmtb_plugin.corpus.tmx import read_tmx
from cmtb_plugin.corpus.verses import RANGE, pair_verses, verses_in
from cmtb_plugin.corpus.word_list import complete_rows
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_ENTITY = re.compile(r"&(?:amp|apos|quot|lt|gt|nbsp|#\d{2,6}|#x[0-9a-fA-F]{2,5});")

Pairs = list[tuple[str, str]]


class Bitext(NamedTuple):
    pivot: str
    pairs: Pairs
    """The pivot's text first. Each is one line, and none is empty."""


def read_parallel(
    paths: Sequence[PathLike],
    language: str,
    pivot: str | None = None,
    options: ReadOptions = DEFAULT,
) -> Bitext:
    """From one file with both sides, or from two files or folders, the pivot's first."""
    name = " and ".join(map(display_name, paths))
    if len(paths) == 1:
        pivot, pairs = _both_sides(open_file(paths[0], options), language, pivot, options)
    elif len(paths) == 2:
        pairs = _two_sides(paths, name, options)
    else:
        raise CmtbError(
            f"parallel text is one file with both sides, or two files or folders, but {len(paths)} "
            "are given.\nPut the books of a Bible in one folder for each language."
        )
    pairs = [(_unescaped(source), _unescaped(target)) for source, target in pairs]
    if empty := [n for n, pair in enumerate(pairs, 1) if any(pair) and not all(pair)]:
        logger.warning("%s: skipped with an empty side: %s.", name, counted(empty, "line"))
    if not (kept := [pair for pair in pairs if all(pair)]):
        raise CmtbError(f"{name}: no text has a translation.")
    return Bitext(pivot or "en", kept)


def _both_sides(file: Input, language: str, pivot: str | None, options: ReadOptions) -> Bitext:
    if file.format == "tmx":
        return _from_memory(file, language, pivot)
    if file.format == "sheet":
        return _from_tables(
            sheets_to_read(file, language, options.columns), language, pivot, options
        )
    if not file.may_be_table:
        raise file.refusal("two sides, the pivot's first, or else TMX or a table of both")
    lines = list(file.lines)
    if not any(line.strip() for _, line in lines):
        raise CmtbError(f"{file.name} holds no text.")
    if any(SEPARATOR in split_tokens(line) for _, line in lines[:100]):
        return Bitext(pivot or "en", list(separated(iter(lines), file.path)))
    # Prose has commas too, so they part columns only where the name says so.
    separators = ";," if ".csv" in file.name.lower() else ""
    table = text_table(file.name, lines, separators)
    if all(len(row.cells) < 2 for row in table.rows):
        raise CmtbError(
            f"{file.name} has one column, where both sides are expected.\nGive the other side too, "
            f"or put a tab or ' {SEPARATOR} ' between them, or name a file with commas *.csv."
        )
    return _from_tables([table], language, pivot, options)


def _from_memory(file: Input, language: str, pivot: str | None) -> Bitext:
    units = read_tmx(file)
    counts = Counter(code for unit in units for code in unit)
    own = next((code for code in counts if same_language(code, language)), None)
    others = [code for code, _ in counts.most_common() if code != own]
    wanted = [code for code in others if same_language(code, pivot or "en")]
    other = next(iter(wanted if pivot else wanted or others), None)
    if not own or not other:
        raise CmtbError(
            f"{file.name} does not pair {language} with {pivot or 'another language'}.\n"
            f"Its languages are: {', '.join(counts) or 'none'}."
        )
    if len(others) > 1:
        logger.warning(
            "%s: took %s, of %s. --source-lang chooses.", file.name, other, ", ".join(others)
        )
    pairs = [(unit.get(other, ""), unit.get(own, "")) for unit in units]
    if empty := [n for n, pair in enumerate(pairs, 1) if not all(pair)]:
        logger.warning("%s: skipped with an empty side: %s.", file.name, counted(empty, "unit"))
    return Bitext(pivot or other, [pair for pair in pairs if all(pair)])


def _from_tables(
    tables: Sequence[Table], language: str, pivot: str | None, options: ReadOptions
) -> Bitext:
    pairs = []
    for table in tables:
        rows, own, others, _ = find_columns(table, language, pivot, options.columns)
        pivot = pivot or ("en" if "en" in others else min(others, key=others.__getitem__))
        column = next((n for code, n in others.items() if same_language(code, pivot)), None)
        if column is None:
            raise CmtbError(f"{table.name} has no column in {pivot}, but in {', '.join(others)}.")
        if len(others) > 1:
            logger.warning("%s: took %s. --source-lang chooses.", table.name, pivot)
        complete = complete_rows(table, rows, own, [column], "sentence")
        pairs += [(row.cell(column), row.cell(own)) for row in complete]
    return Bitext(pivot or "en", pairs)


def _two_sides(paths: Sequence[PathLike], name: str, options: ReadOptions) -> Pairs:
    sides = [_side(path, options) for path in paths]
    if isinstance(sides[0], Side) and isinstance(sides[1], Side):
        matched = matched_sides(paths, *_without_verse_numbers(sides[0], sides[1], name))
        pairs = [(text_of(x), text_of(y)) for x, y in zip(*matched, strict=True)]
        return _with_ranges_joined(pairs, name)
    source, target = (
        _with_references(side, path, options) if isinstance(side, Side) else side
        for side, path in zip(sides, paths, strict=True)
    )
    books = [list(dict.fromkeys(verse.book for verse in verses)) for verses in (source, target)]
    if set(books[0]).isdisjoint(books[1]):
        raise CmtbError(
            f"{name} have no book in common.\nThe first has {', '.join(books[0][:5]) or 'none'}, "
            f"and the second {', '.join(books[1][:5]) or 'none'}."
        )
    return pair_verses(source, target, name)


def _side(path: PathLike, options: ReadOptions) -> Side | list[Verse]:
    if Path(path).is_dir():
        books = files_in(path, BOOK_FORMATS, options)
        if not books:
            raise CmtbError(f"the folder {display_name(path)} holds no USFM or USX book.")
        verses, places = [], dict[str, Path]()
        for book in books:
            verses += (found := read_verses(open_file(book, options)))
            for chapter in {f"{verse.book} {verse.chapter}" for verse in found}:
                if places.setdefault(chapter, book) != book:
                    raise CmtbError(
                        f"{chapter} is in both {places[chapter]} and {book}.\nKeep one."
                    )
        return verses
    file = open_file(path, options)
    if file.format in BOOK_FORMATS:
        return read_verses(file)
    side = read_side(file)
    return verses_in([text_of(item) for item in side.items]) or side


def _with_references(side: Side, path: PathLike, options: ReadOptions) -> list[Verse]:
    """eBible keeps the references of all its files in one list, vref.txt."""
    folder = Path(path).absolute().parent
    for place in (folder / "vref.txt", folder.parent / "metadata" / "vref.txt"):
        if place.is_file():
            references = verses_in([line for _, line in read_lines(place, options.encoding)]) or []
            if len(references) == len(side.items):
                texts = (one_line(text_of(item)) for item in side.items)
                return [x._replace(text=text) for x, text in zip(references, texts, strict=True)]
    raise CmtbError(
        f"the lines of {display_name(path)} do not say which verses they are.\nStart each with its "
        "reference, as in 'MRK 1:1', or put a vref.txt with as many lines beside the file."
    )


def _with_ranges_joined(pairs: Pairs, name: str) -> Pairs:
    joined = list(pairs)
    marked = [n for n, pair in enumerate(pairs) if RANGE in map(str.strip, pair)]
    for index in reversed(marked):
        source, target = (text.replace(RANGE, "") for text in joined[index])
        joined[index] = "", ""
        if index:
            joined[index - 1] = (
                f"{joined[index - 1][0]} {source}",
                f"{joined[index - 1][1]} {target}",
            )
    if marked:
        listed = counted([index + 1 for index in marked], "line")
        logger.warning("%s: joined to the line before, as %s asks: %s.", name, RANGE, listed)
    return joined


def _without_verse_numbers(source: Side, target: Side, name: str) -> list[Side]:
    """A number that only one side has, and that never starts again, may be any other column."""
    lines = [list(map(text_of, side.items)) for side in (source, target)]
    numbers = list(map(verse_numbers, lines))
    if not all(numbers) and all(found.count(1) < 2 for found in numbers):
        return [source, target]
    logger.warning("%s: the verse numbers at the start of the lines are cut off.", name)
    return [
        Side("lines", [VERSE_NUMBER.sub("", line) if found else line for line in side])
        for side, found in zip(lines, numbers, strict=True)
    ]


def _unescaped(text: str) -> str:
    """Moses leaves entities such as &apos; in the text."""
    return one_line(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
