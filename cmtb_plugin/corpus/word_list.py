"""Bilingual word lists: a source word, a tab, and a target word on each line."""

import logging
import re
import unicodedata
from typing import NamedTuple

from cmtb_plugin.corpus.lines import display_name, line_error, read_lines, split_tokens
from cmtb_plugin.corpus.parallel import counted
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_TWO_WORDS = re.compile(r" *[^ ]*[^ ,;:=] +[^ ]+ *")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Entry(NamedTuple):
    pivot_word: str
    word: str
    tag: str | None = None


def format_entry(entry: Entry) -> str:
    """A line of a stored word list, without its end."""
    return "\t".join(filter(None, entry))


def read_word_list(path: PathLike) -> list[tuple[str, str]]:
    return [(entry.pivot_word, entry.word) for entry in read_entries(path)]


def read_entries(path: PathLike) -> list[Entry]:
    """Entries in the file's order, in NFC. A side of several words has single spaces in it.

    A list with no tab and two words on every line, as MUSE's are, is split at the space.
    """
    lines = [(n, line) for n, line in read_lines(path) if line.strip() and not _is_comment(line)]
    spaced = all("\t" not in line and _TWO_WORDS.fullmatch(line) for _, line in lines)
    entries, incomplete = [], []
    for number, line in lines:
        cells = [_cell(text) for text in (split_tokens(line) if spaced else line.split("\t"))]
        filled = [cell for cell in cells if cell]
        if len(filled) == 2:
            entries.append(Entry(filled[0], filled[1]))
        elif len(filled) == 3 and filled[2] in UNIVERSAL_TAGS:
            entries.append(Entry(*filled))
        elif len(filled) < 2 <= len(cells):
            incomplete.append(number)
        else:
            raise line_error(
                path,
                number,
                f"{len(filled)} column{'s' * (len(filled) != 1)} where 2 are expected.\n"
                "Give a source word, a tab and a target word, with one translation to a line. "
                "Save a spreadsheet as tab-separated text.",
            )
    if not entries:
        raise CmtbError(f"{display_name(path)} holds no word with a translation.")
    if incomplete:
        listed = counted(incomplete, "line")
        logger.warning("%s: skipped with an empty side: %s.", display_name(path), listed)
    return entries


def _is_comment(line: str) -> bool:
    return line.startswith("#") and "\t" not in line.rstrip()


def _cell(text: str) -> str:
    # Spreadsheets put quotes around a cell, and double those inside it.
    if quoted := _QUOTED.fullmatch(text.strip()):
        text = quoted[1].replace('""', '"')
    return unicodedata.normalize("NFC", " ".join(split_tokens(text.strip())))
