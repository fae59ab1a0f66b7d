"""The verses of USFM and USX books, without headings, notes and figures."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import line_error, one_line
from cmtb_plugin.corpus.markup import read_xml
from cmtb_plugin.errors import CmtbError, import_optional

BOOK_FORMATS = {"usfm", "usx"}

_NUMBERS = re.compile(r"\d{1,4}")
_BOOK = re.compile(r"\s*\\id\s+(\w{3})")
_CHAPTER = re.compile(r"\\c\s*(\d{1,4})")
_VERSE = re.compile(r"\\v\s*(\d)")
"""Also as it is mistyped, with a no-break space or none."""
_NOT_VERSE = {"note", "figure", "sidebar", "book"}
_NOT_VERSE_STYLES = {"d", "qd", "rq", "va", "vp", "ca", "cp", "fm"}
_VERSE_CATEGORIES = (None, "versepara", "list")
# A bar that starts no attributes is a danda or a click, and two slashes in a word are a click.
_BAR_OR_SLASHES = re.compile(
    r"""
      \| \s* [\w-]+ \s* = \s* "                                     # named attributes
    | \| [^\\|\n]* \\ \+? (?:w|wg|wh|wa|rb|k|xt|jmp|ref)? \*        # the default attribute
    | \\fig \s [^\\]*
    | ( \| | //(?=\w) )
    """,
    re.VERBOSE,
)
_STAND_INS = {"|": "\ufdd0", "//": "\ufdd1"}


class Verse(NamedTuple):
    """Several verses, if they are translated together."""

    book: str
    chapter: int
    first: int
    last: int
    text: str
    line: int = 1
    """Where its chapter starts."""

    @property
    def reference(self) -> str:
        return f"{self.book} {self.chapter}:{self.first}" + f"-{self.last}" * (
            self.last > self.first
        )


def read_verses(file: Input) -> list[Verse]:
    """Empty ones too. A book without verses, such as a glossary, gives none."""
    usfmtc = import_optional("usfmtc", "Run: pip install usfmtc")
    categories = usfmtc.Grammar.marker_categories
    if file.format == "usx":
        root = read_xml(file)
        book = next((x.get("code", "") for x in root.iter("book")), "")
        return _verses(root, book.upper(), categories, 1)
    verses = []
    # usfmtc takes time that grows with the square of its input, so it gets one chapter at a time.
    for book, line, text in _chapters(file):
        if not book:
            raise line_error(
                file.path, line, "a chapter of no book.\nStart with \\id, as in \\id MRK."
            )
        verses += _verses(_parsed(usfmtc, text, file, line), book, categories, line)
    return verses


def _chapters(file: Input) -> Iterator[tuple[str, int, str]]:
    book, start = "", 0
    lines: list[str] = []
    for number, line in file.lines:
        opening = _BOOK.match(line)
        if opening or _CHAPTER.search(line):
            before, *found = _CHAPTER.split(line, maxsplit=1)
            if lines:
                yield book, start, "\n".join([*lines, "" if opening else before])
            book = opening[1].upper() if opening else book
            start, lines = number, [f"\\c {found[0]} {found[1]}"] if found else []
        elif lines:
            lines.append(line)
    if lines:
        yield book, start, "\n".join(lines)


def _parsed(usfmtc: Any, text: str, file: Input, line: int) -> Element:
    text = _BAR_OR_SLASHES.sub(lambda found: _STAND_INS[found[1]] if found[1] else found[0], text)
    text = _VERSE.sub(r"\\v \1", text)
    try:
        root: Element = usfmtc.USX.fromUsfm(io.StringIO(f"\\id XXA\n{text}\n")).getroot()
    except MemoryError:
        raise
    except Exception as error:  # It has no error of its own for markers that it cannot follow.
        raise line_error(
            file.path, line, "the markers of the chapter that starts here cannot be read."
        ) from error
    return root


def _verses(root: Element, book: str, categories: dict[str, str], line: int) -> list[Verse]:
    found: list[tuple[int, list[int], list[str]]] = []
    chapter, is_in_verse = 0, False

    def visit(element: Element, is_text: bool) -> bool:
        """Gives whether a verse starts in it, which ends a heading or a note that was left open."""
        nonlocal chapter, is_in_verse
        numbers = [int(x) for x in _NUMBERS.findall(element.get("number", ""))]
        if element.tag == "chapter" and numbers:
            chapter, is_in_verse = numbers[0], False
        starts_verse = element.tag == "verse" and bool(numbers)
        if starts_verse:
            found.append((chapter, numbers, []))
            is_in_verse = True
        style = element.get("style", "")
        is_aside = element.tag == "para" and categories.get(style) not in _VERSE_CATEGORIES
        is_text &= not (is_aside or element.tag in _NOT_VERSE or style in _NOT_VERSE_STYLES)
        gap = " " * (element.tag in ("para", "cell", "optbreak"))
        add(gap + (element.text or ""), is_text)
        for child in element:
            starts_verse |= visit(child, is_text or starts_verse)
            add(child.tail or "", is_text or starts_verse)
        return starts_verse

    def add(text: str, is_text: bool) -> None:
        if is_text and is_in_verse:
            found[-1][2].append(text)

    try:
        visit(root, True)
    except RecursionError as error:
        raise CmtbError(f"{book} {chapter}: too many markers are left open.") from error
    originals = {ord(stand_in): text for text, stand_in in _STAND_INS.items()}
    return [
        Verse(
            book,
            number,
            min(numbers),
            max(numbers),
            one_line("".join(parts).translate(originals)),
            line,
        )
        for number, numbers, parts in found
    ]
