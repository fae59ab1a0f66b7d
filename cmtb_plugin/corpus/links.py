"""Word links in Pharaoh format: `i-j` is sure, `ipj` or `i?j` possible; 0-based, source first."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cmtb_plugin.corpus.lines import display_name, line_error, read_lines, without_stray_end
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

Link = tuple[int, int]

_LINK = re.compile(r"(\d{1,9})([-p?])(\d{1,9})")
_FEWEST_LINES_THAT_TELL = 3
"""In fewer lines, both first words may well be without a link."""


@dataclass(frozen=True)
class Links:
    sure: frozenset[Link]
    possible: frozenset[Link]
    """Includes the sure links."""


def read_links(path: PathLike, expected: int | None = None) -> list[Links]:
    """The links of each line. Blank lines past the `expected` ones are left out."""
    lines = [line for _, line in read_lines(path)]
    if expected is not None:
        lines = without_stray_end(lines, expected)
    found = [_parse_line(line, path, number) for number, line in enumerate(lines, 1)]
    filled = [links.possible for links in found if links.possible]
    has_zero = any(0 in link for links in filled for link in links)
    if len(filled) >= _FEWEST_LINES_THAT_TELL and not has_zero:
        logger.warning(
            "%s: in %s lines, no link has a 0 on either side. Links must count from 0; "
            "if these count from 1, take 1 from every number.",
            display_name(path),
            f"{len(filled):,}",
        )
    return found


def read_links_of(pairs: Sequence[SentencePair], path: PathLike) -> list[frozenset[Link]]:
    """The links of each pair, checked against its sentences."""
    lines = read_links(path, len(pairs))
    if len(lines) != len(pairs):
        raise CmtbError(
            f"{display_name(path)} has {len(lines):,} lines but there are {len(pairs):,} sentence "
            "pairs.\nGive one line for each pair; leave a line empty where there is no link."
        )
    for number, (links, pair) in enumerate(zip(lines, pairs, strict=True), 1):
        for i, j in sorted(links.possible):
            for side, index, words in (("source", i, pair.source), ("target", j, pair.target)):
                if index >= len(words):
                    raise line_error(
                        path,
                        number,
                        f"the link {i}-{j} is out of range: the {side} has "
                        f"{len(words) or 'no'} tokens.\nLinks count from 0, source first.",
                    )
    return [links.possible for links in lines]


def format_links(links: Iterable[Link]) -> str:
    return " ".join(f"{i}-{j}" for i, j in sorted(links))


def _parse_line(line: str, path: PathLike, number: int) -> Links:
    sure, possible = set(), set()
    for item in line.split():
        match = _LINK.fullmatch(item)
        if match is None:
            raise line_error(path, number, f"{item!r} is no link; write links as 0-0 1-2.")
        link = (int(match[1]), int(match[3]))
        possible.add(link)
        if match[2] == "-":
            sure.add(link)
    return Links(frozenset(sure), frozenset(possible))
