"""The fields of backslash-marked text, which Toolbox and Shoebox write."""

import logging
from collections import defaultdict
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
    fields: list[Field] = []
    further: dict[int, list[str]] = defaultdict(list)
    for number, line in file.lines:
        if found := MARKER.match(line):
            fields.append(Field(found[1], line[found.end() :].rstrip(), number))
        elif line.strip() and fields:
            further[len(fields) - 1].append(line.strip())
        elif line.strip():
            logger.warning("%s, line %d: skipped, since it has no marker.", file.name, number)
    for index, lines in further.items():
        fields[index] = fields[index]._replace(text=" ".join([fields[index].text, *lines]))
    return [field for field in fields if not field.marker.startswith("_")]
