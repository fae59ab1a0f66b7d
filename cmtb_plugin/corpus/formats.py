"""Telling treebanks from plain text."""

import itertools
import re
from pathlib import Path

from cmtb_plugin.corpus.lines import Lines, read_lines
from cmtb_plugin.storage.atomic import PathLike

_FORMAT_OF_SUFFIX = {
    ".conllu": "conllu",
    ".conll": "conllu",
    ".conllx": "conllu",
    ".mrg": "brackets",
    ".ptb": "brackets",
}
_WORD_ROW = re.compile(r"\s*\d+([-.]\d+)?(\t[^\t]*){4}")
_OPENING_BRACKETS = re.compile(r"\s*\(([A-Z][A-Z0-9$=-]*)?\s*(\([A-Z]|$)")
_LINES_TO_LOOK_AT = 1_000


def open_input(path: PathLike) -> tuple[str, Lines]:
    """A file's format ("conllu", "brackets" or "text"), by name or first line, and its lines."""
    lines = read_lines(path)
    for suffix in Path(path).suffixes[-2:]:
        if suffix.lower() in _FORMAT_OF_SUFFIX:
            return _FORMAT_OF_SUFFIX[suffix.lower()], lines
    seen = []
    found = "text"
    for number, line in itertools.islice(lines, _LINES_TO_LOOK_AT):
        seen.append((number, line))
        if line.strip() and not line.lstrip().startswith("#"):
            if _WORD_ROW.match(line):
                found = "conllu"
            elif _OPENING_BRACKETS.match(line):
                found = "brackets"
            break
    return found, itertools.chain(seen, lines)
