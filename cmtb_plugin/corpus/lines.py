"""Numbered lines of text files: the one place where bytes become text."""

import io
import lzma
import re
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TypeVar

from xopen import xopen

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

MAX_LINE_LENGTH = 1_000_000

Lines = Iterator[tuple[int, str]]
Words = tuple[str, ...]
Item = TypeVar("Item")

_NOT_UTF8 = re.compile("[\udc80-\udcff\0]")
_TOKEN = re.compile(r"[^ \t]+")


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else str(path)


def line_error(path: PathLike, number: int, message: str) -> CmtbError:
    return CmtbError(f"{display_name(path)}, line {number}: {message}")


def read_lines(path: PathLike) -> Lines:
    """Lines without their ends. U+2028 and its like end no line; "-" is standard input."""
    try:
        source = nullcontext(sys.stdin.buffer) if path == "-" else xopen(path, "rb", threads=0)
        with source as raw, io.TextIOWrapper(raw, "utf-8", "surrogateescape") as file:
            lines = iter(lambda: file.readline(MAX_LINE_LENGTH + 1), "")
            for number, line in enumerate(lines, 1):
                # Files joined with `cat` have byte-order marks on later lines too.
                line = line.removesuffix("\n").lstrip("\ufeff")
                if len(line) > MAX_LINE_LENGTH:
                    raise line_error(
                        path,
                        number,
                        f"the line is over the limit of {MAX_LINE_LENGTH:,} characters.",
                    )
                if ("\0" in line or not line.isascii()) and _NOT_UTF8.search(line):
                    raise line_error(path, number, "this is not UTF-8 text.\nSave it as UTF-8.")
                yield number, line
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CmtbError(f"cannot read {display_name(path)}: {cause}.") from error


def split_tokens(line: str) -> Words:
    """Tokens end at spaces and tabs only: a no-break space belongs to its token."""
    # Interning keeps a million sentence pairs small.
    return tuple(map(sys.intern, _TOKEN.findall(line))) if line.strip() else ()


def lookup_form(word: str) -> str:
    """The form under which every table knows a word."""
    return unicodedata.normalize("NFC", word.lower().replace("’", "'"))


def without_stray_end(items: list[Item], expected: int) -> list[Item]:
    """Leave out the blank lines that follow the `expected` ones at the end of a file."""
    stray = all(isinstance(item, str) and not item.strip() for item in items[expected:])
    return items[:expected] if stray else items
