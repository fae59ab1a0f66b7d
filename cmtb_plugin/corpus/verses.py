"""Bibles with a verse on each line, and two Bibles paired by verse."""

import itertools
import logging
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cmtb_plugin.corpus.bibles import Verse
from cmtb_plugin.corpus.lines import one_line

logger = logging.getLogger(__name__)

RANGE = "<range>"
"""In eBible's files, this verse is translated with the one before."""

_REFERENCES = (
    re.compile(
        r"\s*((?:[1-4] ?)?[^\W\d_]+(?: [^\W\d_]+){0,2})"
        r"[ .\t|]+(\d{1,3})[:.\t|](\d{1,3})(?:-(\d{1,3}))?(?:[\s|]|$)"
    ),
    # The Parallel Bible Corpus: 41001002 is book 41, chapter 1, verse 2.
    re.compile(r"(\d\d)(\d{3})(\d{3})()(?:\t|$)"),
)
_CODES = {
    "JUDGES": "JDG", "SON": "SNG", "SOL": "SNG", "EZE": "EZK", "JOE": "JOL", "NAH": "NAM",
    "MAR": "MRK", "JOH": "JHN", "PHI": "PHP", "PHILEMON": "PHM", "JAM": "JAS", "1JO": "1JN",
    "2JO": "2JN", "3JO": "3JN",
}  # fmt: skip
_FEWEST_TO_COMPARE = 5
_LIKE_LENGTHS = 0.5
"""The correlation that a chapter's lengths of verses reach when the same verses are paired."""
_SHOWN = 5

Chapters = dict[tuple[str, int], list[Verse]]


def verses_in(lines: Sequence[str]) -> list[Verse] | None:
    """None unless the lines start with references, such as "MRK 1:2" or "1 John 3:4-5"."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    for pattern in _REFERENCES:
        found = list(itertools.takewhile(bool, map(pattern.match, filled)))
        if filled and len(found) == len(filled):
            books = _book_codes({x[1] for x in found if x})
            return [
                Verse(
                    books[x[1]],
                    int(x[2]),
                    int(x[3]),
                    int(x[4] or x[3]),
                    one_line(x.string[x.end() :]),
                )
                for x in found
                if x
            ]
    return None


def _book_codes(names: set[str]) -> dict[str, str]:
    """USFM's codes for English names and their first three letters. Other names stay distinct."""
    plain = {name: name.upper().replace(" ", "") for name in names}
    codes = {name: _CODES.get(x) or _CODES.get(x[:3], x[:3]) for name, x in plain.items()}
    return codes if len(set(codes.values())) == len(set(plain.values())) else plain


def pair_verses(
    sources: Sequence[Verse], targets: Sequence[Verse], name: str
) -> list[tuple[str, str]]:
    """In the target's order. Verses that either side translates together make one pair."""
    source_chapters = _chapters(sources)
    pairs, alone, shifted = [], [], []
    for (book, number), verses in _chapters(targets).items():
        others = source_chapters.get((book, number), [])
        groups = list(_overlapping(others, verses))
        both = [(source, target) for _, source, target in groups if source and target]
        ends = {max(verse.last for verse in side) for side in (others, verses) if side}
        if len(ends) > 1 and not _have_like_lengths(both):
            shifted.append(f"{book} {number}")
        else:
            pairs += both
            alone += [at for at, source, target in groups if bool(source) != bool(target)]
    _report(name, "verses skipped, since only one side has them", alone)
    _report(name, "chapters skipped, since the sides number their verses differently", shifted)
    return pairs


def _chapters(verses: Sequence[Verse]) -> Chapters:
    chapters: Chapters = defaultdict(list)
    for verse in verses:
        chapter = chapters[verse.book, verse.chapter]
        if verse.text != RANGE:
            chapter.append(verse)
        elif chapter:
            chapter[-1] = chapter[-1]._replace(last=verse.last)
    return {key: chapter for key, chapter in chapters.items() if chapter}


def _overlapping(sources: list[Verse], targets: list[Verse]) -> Iterator[tuple[str, str, str]]:
    """A reference and both texts, for each stretch that no verse of either side runs out of."""
    sides = [(verse, side) for side, verses in enumerate((sources, targets)) for verse in verses]
    groups: list[list[tuple[Verse, int]]] = []
    end = -1
    for verse, side in sorted(sides, key=lambda pair: pair[0].first):
        if verse.first > end:
            groups.append([])
        groups[-1].append((verse, side))
        end = max(end, verse.last)
    for group in groups:
        source, target = (
            " ".join(x.text for x, of in group if of == side and x.text) for side in (0, 1)
        )
        yield group[0][0].reference, source, target


def _have_like_lengths(pairs: Sequence[tuple[str, str]]) -> bool:
    if len(pairs) < _FEWEST_TO_COMPARE:
        return True
    lengths = [[len(pair[side]) for pair in pairs] for side in (0, 1)]
    try:
        return statistics.correlation(*lengths) > _LIKE_LENGTHS
    except statistics.StatisticsError:
        return True


def _report(name: str, outcome: str, references: Sequence[str]) -> None:
    if references:
        listed = ", ".join(references[:_SHOWN]) + ", ..." * (len(references) > _SHOWN)
        logger.warning("%s: %s: %s (%s).", name, outcome, f"{len(references):,}", listed)
