"""Telling which format a file has, by its name or by its start."""

import io
import itertools
import re
from pathlib import Path
from typing import NamedTuple

from cmtb_plugin.corpus.conll import COLUMNS_COMMENT
from cmtb_plugin.corpus.lines import Lines, decode_lines, display_name, encoding_of, open_bytes
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

FORMAT_NAMES = {
    "text": "plain text",
    "conllu": "CoNLL-U",
    "brackets": "a file of bracketed trees",
    "flex": "a FLEx export",
    "elan": "an ELAN file",
    "toolbox": "backslash-marked text",
    "lift": "a LIFT dictionary",
    "mdf": "an MDF dictionary",
    "usfm": "a USFM book",
    "usx": "a USX book",
    "tmx": "a TMX translation memory",
    "sheet": "a spreadsheet or another office document",
    "xml": "XML or HTML",
}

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

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FORMAT_OF_ROOT = {
    "interlinear-text": "flex",
    "ANNOTATION_DOCUMENT": "elan",
    "lift": "lift",
    "usx": "usx",
    "tmx": "tmx",
}
# A transcript may start with <laughs>, so a bare tag is not enough.
_XML = re.compile(r"""\s*<(\?xml|!--|(?i:!doctype|html)|document>|[\w:-]+\s+[\w:-]+\s*=\s*["'])""")
_KNOWN_ROOT = re.compile(rf"\s*(?:<document\b[^<]*)?<({'|'.join(_FORMAT_OF_ROOT)})[\s/>]")
_PROLOGUE = re.compile(r"<!--.*?(?:-->|\Z)|<[?!][^<>]*>|<!DOCTYPE[^<>]*|\]\s*>", re.DOTALL)
MARKER = re.compile(r"\s*\\(\w[\w@.-]*)(?:\s|$)")
"""Starts a field of Toolbox, MDF or USFM."""
_HEADWORD_MARKER = re.compile(r"(lx|lex|lexeme)(_\w+)?")
_BOOK_MARKERS = {"usfm", "ide", "h", "toc1", "mt", "mt1", "v"}
_INTERLINEAR_MARKERS = {"_sh", "t", "tx", "mb", "g", "ge", "gl"}


class Input(NamedTuple):
    """A file that is opened once, since it may be a pipe. Read its lines or else its bytes."""

    path: PathLike
    format: str
    lines: Lines
    stream: io.BufferedReader

    @property
    def name(self) -> str:
        return display_name(self.path)

    @property
    def may_be_table(self) -> bool:
        """Rows that start with 1, or have a tag, are otherwise taken for broken CoNLL-U."""
        is_named = ".conll" in self.name.lower()
        return self.format in ("text", "brackets") or (self.format == "conllu" and not is_named)

    def refusal(self, wanted: str) -> CmtbError:
        return CmtbError(f"{self.name} is {FORMAT_NAMES[self.format]}.\nGive {wanted}.")


def open_file(path: PathLike, options: ReadOptions = DEFAULT) -> Input:
    stream = open_bytes(path)
    found = _format_of_start(path, stream.peek(), options)
    lines = decode_lines(stream, path, options.encoding)
    if found == "text":
        # A pipe may have given only comments so far.
        lines, ahead = itertools.tee(lines)
        found = format_of_lines(ahead)
    return Input(path, found, lines, stream)


def open_input(path: PathLike, options: ReadOptions = DEFAULT) -> tuple[str, Lines]:
    """A file's format and its lines."""
    file = open_file(path, options)
    return file.format, file.lines


def format_of(path: PathLike, options: ReadOptions = DEFAULT) -> str:
    """One of `FORMAT_NAMES`. What has no other format is "text", even if it is not."""
    with open_bytes(path) as stream:
        return _format_of_start(path, stream.peek(), options)


def files_in(folder: PathLike, formats: set[str], options: ReadOptions = DEFAULT) -> list[Path]:
    """Those of a folder and its folders that have these formats, without editors' backups."""

    def is_wanted(path: Path) -> bool:
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        is_backup = re.search(r"(?i)(\.bak|\.eaf\.\d+|~)$", path.name)
        return path.is_file() and not (hidden or is_backup) and format_of(path, options) in formats

    return sorted(filter(is_wanted, Path(folder).rglob("*")))


def _format_of_start(path: PathLike, start: bytes, options: ReadOptions) -> str:
    for suffix in Path(path).suffixes[-2:]:
        if suffix.lower() in _FORMAT_OF_SUFFIX:
            return _FORMAT_OF_SUFFIX[suffix.lower()]
    if start.startswith((_ZIP, _OLE)):
        return "sheet"
    text = start.decode(encoding_of(start, options.encoding), "replace").lstrip("\ufeff")
    if root := _KNOWN_ROOT.match(text):
        return _FORMAT_OF_ROOT[root[1]]
    if _XML.match(text):
        root = _KNOWN_ROOT.match(_PROLOGUE.sub("", text))
        return _FORMAT_OF_ROOT[root[1]] if root else "xml"
    lines = [line for line in text.splitlines() if line.strip()]
    markers = [found[1] for found in map(MARKER.match, lines) if found]
    # Toolbox's files of settings start with \+.
    is_marked = markers and (MARKER.match(lines[0]) or 2 * len(markers) > len(lines))
    if is_marked and not lines[0].startswith("\\+"):
        return _format_of_markers(set(markers), lines[0])
    return format_of_lines(enumerate(lines, 1))


def _format_of_markers(markers: set[str], first_line: str) -> str:
    if any(map(_HEADWORD_MARKER.fullmatch, markers)) and "mb" not in markers:
        return "mdf"
    if re.match(r"\\_sh .*(MDF|Dictionary|Lexicon)", first_line):
        return "mdf"
    if markers & _INTERLINEAR_MARKERS or not markers & {"id", "c"}:
        return "toolbox"
    return "usfm" if markers & _BOOK_MARKERS else "toolbox"


def format_of_lines(lines: Lines) -> str:
    """Tells "conllu" and "brackets" from "text" by the first line that is no comment."""
    for _, line in itertools.islice(lines, _LINES_TO_LOOK_AT):
        if COLUMNS_COMMENT.match(line):
            return "conllu"
        if line.strip() and not line.lstrip().startswith("#"):
            if _WORD_ROW.match(line.lstrip().rstrip(" ")):
                return "conllu"
            return "brackets" if _OPENING_BRACKETS.match(line) else "text"
    return "text"
