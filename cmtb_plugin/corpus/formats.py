"""Telling treebanks from plain text."""

import itertools
import re
from pathlib import Path

from cmtb_plugin.corpus.conll import COLUMNS_COMMENT
from cmtb_plugin.corpus.lines import Lines, read_lines
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.storage.atomic import PathLike

_FORMAT_OF_SUFFIX = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllu",
    ".conllx": "conllu",
    ".mrg": "brackets",
    ".ptb": "brackets",
}
_TAG = "|".join(sorted(UNIVERSAL_TAGS - {"X"}))
# A row that is nearly right counts, so that its reader refuses it and it is not taken for prose.
_WORD_ROW = re.compile(
    rf"""
      \d+([-.]\d+)? (\t[^\t]*){{4}}                 # five columns or more
    | 1(-\d+)? \t [^\t ]+ (\t|$)                    # fewer, with a single word in the second
    | ([^\t ]+\t){{1,2}} ({_TAG}) (\t|$)            # no IDs
    | ID [\t ,;]+ FORM \b                           # a spreadsheet's heading
    | (?=.*[a-z_]) 1(-\d+)? ([ ,;]+[^ ,;]+){{1,2}}  # no tabs, but a tag
      [ ,;]+ ({_TAG}|_[ ,;]+_) ([ ,;]|$)
    | 1 ([ ]+\S+){{5}} [ ]+(\d+|_) [ ]+\S+          # no tabs, but ten columns
      [ ]+(_|\d+:\S+) [ ]+\S+$
    """,
    re.VERBOSE,
)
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
        if COLUMNS_COMMENT.match(line):
            found = "conllu"
            break
        if line.strip() and not line.lstrip().startswith("#"):
            if _WORD_ROW.match(line.lstrip().rstrip(" ")):
                found = "conllu"
            elif _OPENING_BRACKETS.match(line):
                found = "brackets"
            break
    return found, itertools.chain(seen, lines)
