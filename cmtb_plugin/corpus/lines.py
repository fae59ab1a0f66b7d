"""Numbered lines of text files: the one place where bytes become text."""

import io
import itertools
import re
import sys
import unicodedata
from collections.abc import Iterator
from typing import TextIO, TypeVar

from xopen import xopen

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

MAX_LINE_LENGTH = 1_000_000
_PIECE_LENGTH = MAX_LINE_LENGTH + 16
"""With room for byte-order marks and the line's end, which do not count."""

Lines = Iterator[tuple[int, str]]
Words = tuple[str, ...]
Item = TypeVar("Item")

NOT_TEXT = re.compile("[\ud800-\udfff\0]")
"""Bytes that are not UTF-8 are read as lone surrogates; NULs come from UTF-16."""

_WITH_DOTLESS_I = {"tr", "az", "azj", "crh", "gag", "ota", "tt"}
_TOKEN = re.compile(r"[^ \t]+")


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


def line_error(path: PathLike, number: int, message: str) -> CmtbError:
    return CmtbError(f"{display_name(path)}, line {number}: {message}")


def read_lines(path: PathLike) -> Lines:
    """Lines without their ends. U+2028 and its like end no line; "-" is standard input."""
    return _numbered(_read_pieces(path), path, "this is not UTF-8 text.\nSave it as UTF-8.")


def lines_of(text: str, name: str) -> Lines:
    """The lines that a file with this text would give. Errors call it `name`."""
    fault = "a lone surrogate or a NUL is no text.\nDecode the text again, as UTF-8."
    return _numbered(_pieces(io.StringIO(text, newline="\n")), name, fault)


def _read_pieces(path: PathLike) -> Iterator[str]:
    if path == "-" and (sys.stdin is None or sys.stdin.closed):
        raise CmtbError("standard input can be read only once.\nGive the other inputs as files.")
    try:
        with (
            sys.stdin.buffer if path == "-" else open(path, "rb") as source,
            xopen(source, "rb", threads=0) as raw,
            io.TextIOWrapper(raw, "utf-8", "surrogateescape", newline="\n") as file,
        ):
            yield from _pieces(file)
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor that xopen may choose has errors of its own.
        cause = getattr(error, "strerror", None) or error
        raise CmtbError(f"cannot read {display_name(path)}: {cause}.") from error


def _pieces(file: TextIO) -> Iterator[str]:
    """Lines with their ends, cut short if they are far too long to be held."""
    return iter(lambda: file.readline(_PIECE_LENGTH), "")


def _numbered(pieces: Iterator[str], path: PathLike, not_text: str) -> Lines:
    first = next(pieces, None)
    if first is None:
        return
    pieces = itertools.chain([first], pieces)
    if "\r" in first and "\n" not in first:
        pieces = _split_at_carriage_returns(pieces)
    for number, piece in enumerate(pieces, 1):
        # Files joined with `cat` have byte-order marks on later lines too.
        line = piece.rstrip("\r\n").lstrip("\ufeff").replace("\r", " ")
        if len(line) > MAX_LINE_LENGTH or len(piece) >= _PIECE_LENGTH:
            raise line_error(
                path, number, f"the line is over the limit of {MAX_LINE_LENGTH:,} characters."
            )
        if ("\0" in line or not line.isascii()) and NOT_TEXT.search(line):
            raise line_error(path, number, not_text)
        yield number, line


def _split_at_carriage_returns(pieces: Iterator[str]) -> Iterator[str]:
    """For a file without LF, as Excel for Mac saves them."""
    rest = ""
    for piece in pieces:
        *lines, rest = re.split("\r\n?|\n", rest + piece)
        yield from lines
        if len(rest) >= _PIECE_LENGTH:
            break
    if rest:
        yield rest


def split_tokens(line: str) -> Words:
    """Tokens end at spaces and tabs only: a no-break space belongs to its token."""
    # Interning keeps a million sentence pairs small.
    return tuple(map(sys.intern, _TOKEN.findall(line))) if line.strip() else ()


def lookup_form(word: str, language: str | None = None) -> str:
    """The form under which a table knows a word.

    Stored aligners and weights depend on the result without a language, so that never changes.
    With a language, İ becomes a plain i, and I becomes ı if its alphabet has that letter.
    """
    if language in _WITH_DOTLESS_I:
        word = unicodedata.normalize("NFC", word).replace("I", "ı")
    word = word.lower().replace("’", "'")
    return unicodedata.normalize("NFC", word.replace("i\u0307", "i") if language else word)


def without_stray_end(items: list[Item], expected: int) -> list[Item]:
    """Leave out the blank lines that follow the `expected` ones at the end of a file."""
    stray = all(isinstance(item, str) and not item.strip() for item in items[expected:])
    return items[:expected] if stray else items
