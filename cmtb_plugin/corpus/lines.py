"""Numbered lines of text files: the one place where bytes become text."""

import io
import itertools
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO, TypeVar

from xopen import xopen

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

MAX_LINE_LENGTH = 1_000_000
_PIECE_LENGTH = MAX_LINE_LENGTH + 16
"""With room for byte-order marks and the line's end, which do not count."""
_BUFFER_SIZE = 1 << 16

Lines = Iterator[tuple[int, str]]
Words = tuple[str, ...]
Item = TypeVar("Item")

NOT_TEXT = re.compile("[\ud800-\udfff\0]")
"""Bytes that the encoding lacks are read as lone surrogates."""

_WITH_DOTLESS_I = {"tr", "az", "azj", "crh", "gag", "ota", "tt"}
_TOKEN = re.compile(r"\S(?:[^ \t]*\S)?")


def display_name(path: PathLike) -> str:
    """A name that can be written anywhere, even if its bytes are not UTF-8."""
    return "standard input" if path == "-" else os.fsencode(path).decode(errors="backslashreplace")


def line_error(path: PathLike, number: int, message: str) -> CmtbError:
    return CmtbError(f"{display_name(path)}, line {number}: {message}")


def read_lines(path: PathLike, encoding: str | None = None) -> Lines:
    """Lines without their ends. U+2028 and its like end no line; "-" is standard input."""
    yield from decode_lines(open_bytes(path), path, encoding)


def lines_of(text: str, name: str) -> Lines:
    """The lines that a file with this text would give. Errors call it `name`."""
    fault = "a lone surrogate or a NUL is no text.\nDecode the text again, as UTF-8."
    file = io.StringIO(text.removeprefix("\ufeff"), newline="\n")
    return _numbered(_pieces(file), name, fault)


def open_bytes(path: PathLike) -> io.BufferedReader:
    """A file's content, decompressed. Its start can be looked at with `peek`."""
    return io.BufferedReader(_Decompressed(path), _BUFFER_SIZE)


def encoding_of(start: bytes, given: str | None = None) -> str:
    """The encoding that a byte-order mark names, else the `given` one, else UTF-8."""
    marked = json.detect_encoding(start)
    return given if given and marked == "utf-8" else marked


def decode_lines(stream: io.BufferedReader, path: PathLike, encoding: str | None = None) -> Lines:
    encoding = encoding_of(stream.peek(), encoding)
    fault = (
        f"this is not {encoding.upper().removesuffix('-SIG')} text.\n"
        "Save it as UTF-8, or name its encoding where a command takes one: --encoding cp1252."
    )
    with io.TextIOWrapper(stream, encoding, "surrogateescape", newline="\n") as file:
        try:
            yield from _numbered(_pieces(file), path, fault)
        except UnicodeError as error:
            raise CmtbError(f"{display_name(path)}: {fault}") from error


class _Decompressed(io.RawIOBase):
    def __init__(self, path: PathLike) -> None:
        self._path, self._files = path, ExitStack()
        if path == "-" and (sys.stdin is None or sys.stdin.closed):
            raise CmtbError(
                "standard input can be read only once.\nGive the other inputs as files."
            )
        with self._explained():
            source = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
            self._files.enter_context(source)
            self._file: Any = self._files.enter_context(xopen(source, "rb", threads=0))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._explained():
            return int(self._file.readinto1(buffer))

    def close(self) -> None:
        self._files.close()
        super().close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # Each decompressor that xopen may choose has errors of its own.
            cause = getattr(error, "strerror", None) or error
            raise CmtbError(f"cannot read {display_name(self._path)}: {cause}.") from error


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
    """Tokens end at spaces and tabs only: a no-break space inside a token belongs to it."""
    # Interning keeps a million sentence pairs small.
    return tuple(map(sys.intern, _TOKEN.findall(line)))


def one_line(text: str) -> str:
    """The text in NFC, with one space for each run of spaces and line ends."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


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
