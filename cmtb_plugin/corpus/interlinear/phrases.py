"""Glossed text as all its formats have it: phrases of words, and words of morphemes."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from cmtb_plugin.corpus.lines import one_line

BOUNDARIES = "-=~"
"""Of affixes, clitics and reduplication, as in the Leipzig Glossing Rules."""

_NO_VALUE = re.compile(r"\*{3,}|<p:>|<Not Sure>")
"""What Toolbox and FLEx write for a missing analysis, and DoReCo for a pause."""
_CLOCK = re.compile(r"(\d{1,6}:){0,2}\d{1,9}([.,]\d+)?")


class Times(NamedTuple):
    """In milliseconds."""

    begin: int
    end: int


class Morph(NamedTuple):
    """A morpheme, or several that the file writes as one, such as "ev-ler". An affix may have a
    boundary on the side of its stem."""

    form: str
    gloss: str = ""
    pos: str = ""


@dataclass(slots=True)
class Word:
    form: str
    morphs: list[Morph] = field(default_factory=list)
    gloss: str = ""
    pos: str = ""
    times: Times | None = None
    is_token: bool = False
    """Whether the file has split punctuation off already."""


@dataclass(slots=True)
class Phrase:
    """One that is not analysed yet has a text and no words."""

    title: str
    """Of the text that it belongs to."""
    id: str
    words: list[Word]
    text: str = ""
    translations: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    speaker: str = ""
    times: Times | None = None
    line: int = 1


def value_of(text: str) -> str:
    text = one_line(text)
    return "" if _NO_VALUE.fullmatch(text.strip(BOUNDARIES)) else text


def has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def times_of(begin: str | None, end: str | None, unit: int = 1) -> Times | None:
    """From numbers of `unit` milliseconds, which may have hours and minutes before them."""
    found = []
    for text in (begin, end):
        if not text or not _CLOCK.fullmatch(text):
            return None
        parts = reversed(text.replace(",", ".").split(":"))
        found.append(round(unit * sum(float(x) * 60**power for power, x in enumerate(parts))))
    return Times(*found)
