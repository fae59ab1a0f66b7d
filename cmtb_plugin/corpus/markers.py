"""The fields of backslash-marked text, which Toolbox and Shoebox write."""

import logging
from typing import NamedTuple

from cmtb_plugin.corpus.formats import MARKER, Input

logger = logging.getLogger(__name__)


class Field(NamedTuple):
    marker: str
    text: str
    """With its spaces, which line up the columns of interlinear text."""
    line: int


def read_fields(file: Input) -> list[Field]:
    """A field runs up to the next marker. Toolbox's own header, \\_sh and the like, is left out."""
    starts: list[tuple[str, list[str], int]] = []
    for number, line in file.lines:
        if found := MARKER.match(line):
            starts.append((found[1], [line[found.end() :]], number))
        elif line.strip() and starts:
            starts[-1][1].append(line)
        elif line.strip():
            logger.warning("%s, line %d: skipped, since it has no marker.", file.name, number)
    return [
        Field(marker, " ".join(lines).rstrip(), number)
        for marker, lines, number in starts
        if not marker.startswith("_")
    ]
