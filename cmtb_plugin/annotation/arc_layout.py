"""Where words and arcs go in a drawing, in pixels."""

import itertools
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LEVEL_HEIGHT = 22
_SMALL_TYPE = 11 / 15
_GAP, _LEAST_WIDTH = 12, 46
_HEAD_OFFSET = 6
"""An arc starts beside the middle of its head, where the head's own arrow ends."""
_MARGIN = 26
"""Room at each end of a wrapped line for the number of the word that an arc runs on to."""


class Word(NamedTuple):
    text: str
    style: str = ""
    tag: str = ""
    other_tag: str = ""
    hint: str = ""


class Arc(NamedTuple):
    """Words count from 0. An arc without a head is drawn as a label on a stalk."""

    head: int | None
    word: int
    label: str
    style: str = ""
    hint: str = ""
    below: bool = False


class PlacedWord(NamedTuple):
    word: Word
    number: int
    x: float
    direction: str


class PlacedArc(NamedTuple):
    """What a line shows of an arc. An end on another line has that word's number, and no leg."""

    arc: Arc
    head_x: float
    x: float
    height: int
    head_elsewhere: int | None = None
    word_elsewhere: int | None = None


class Line(NamedTuple):
    words: list[PlacedWord]
    arcs: list[PlacedArc]
    width: float
    direction: str

    def height(self, below: bool = False) -> int:
        return max((one.height for one in self.arcs if one.arc.below == below), default=0)


def direction_of(texts: Iterable[str], default: str = "ltr") -> str:
    """That of most letters, "rtl" or "ltr", so that a Latin name cannot turn an Arabic line."""
    classes = [unicodedata.bidirectional(letter) for text in texts for letter in text]
    lead = classes.count("R") + classes.count("AL") - classes.count("L")
    return "rtl" if lead > 0 else "ltr" if lead < 0 else default


def lay_out(words: Sequence[Word], arcs: Sequence[Arc], width: float = float("inf")) -> list[Line]:
    """Lines no wider than `width`, unless one word is. Each arc lies above those that it spans."""
    direction = direction_of(word.text for word in words)
    widths = _widths(words, arcs)
    wrapped = sum(widths) > width
    margin = _MARGIN * wrapped
    spans = _wrap(widths, width - 2 * margin)
    lines = []
    for span in spans:
        ends = list(itertools.accumulate((widths[index] for index in span), initial=margin))
        line_width = ends[-1] + margin
        centres = {index: ends[place] + widths[index] / 2 for place, index in enumerate(span)}
        placed = [
            PlacedWord(words[index], index + 1, x, direction_of([words[index].text], direction))
            for index, x in centres.items()
        ]
        line = Line(placed, _place(arcs, centres, margin, line_width), line_width, direction)
        lines.append(_mirrored(line) if direction == "rtl" else line)
    return lines


def _text_width(text: str) -> int:
    """A generous guess, since the font is the browser's choice."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 16
    # From Devanagari on, most scripts have broader letters than Latin.
    return 13 if letter >= "\u0900" else 11 if letter.isupper() or letter in "mw" else 9


def _widths(words: Sequence[Word], arcs: Sequence[Arc]) -> list[int]:
    """Room for each word, its tags, and the labels of the arcs to its neighbours."""
    widths = [
        max(
            _text_width(word.text),
            *(_SMALL_TYPE * _text_width(tag) for tag in (word.tag, word.other_tag)),
        )
        + _GAP
        for word in words
    ]
    for arc in arcs:
        needed = _SMALL_TYPE * _text_width(arc.label)
        if arc.head is not None and abs(arc.head - arc.word) == 1:
            needed += _GAP
            widths[arc.head] = max(widths[arc.head], needed)
        widths[arc.word] = max(widths[arc.word], needed)
    return [max(round(width), _LEAST_WIDTH) for width in widths]


def _wrap(widths: Sequence[int], room: float) -> list[range]:
    starts, used = [0], 0
    for index, width in enumerate(widths):
        if used and used + width > room:
            starts.append(index)
            used = 0
        used += width
    return [range(*ends) for ends in itertools.pairwise([*starts, len(widths)])]


def _place(
    arcs: Sequence[Arc], centres: dict[int, float], margin: int, width: float
) -> list[PlacedArc]:
    """The arcs that have an end among these words. The others are left out, to keep lines low."""
    first, last = min(centres, default=0), max(centres, default=0)

    def x_of(index: int) -> float:
        return centres.get(index, margin if index < first else width - margin)

    def gaps(arc: Arc) -> slice:
        """Gap 0 lies before the first word of the line."""
        left, right = sorted((arc.word if arc.head is None else arc.head, arc.word))
        return slice(max(left - first + 1, 0), min(right, last + 1) - first + 1)

    shown = [arc for arc in arcs if arc.word in centres or arc.head in centres]
    levels = {below: [0] * (len(centres) + 1) for below in (False, True)}
    placed = []
    for arc in sorted(shown, key=lambda arc: _order(arc, gaps(arc))):
        side, covered = levels[arc.below], gaps(arc)
        if arc.head is None:
            level = 1 + max(side[arc.word - first : arc.word - first + 2])
            placed.append(PlacedArc(arc, x_of(arc.word), x_of(arc.word), level * LEVEL_HEIGHT))
            continue
        level = 1 + max(side[covered])
        side[covered] = [level] * len(side[covered])
        offset = (arc.head in centres) * (_HEAD_OFFSET if arc.head < arc.word else -_HEAD_OFFSET)
        elsewhere = [None if index in centres else index + 1 for index in (arc.head, arc.word)]
        placed.append(
            PlacedArc(
                arc, x_of(arc.head) + offset, x_of(arc.word), level * LEVEL_HEIGHT, *elsewhere
            )
        )
    return placed


def _order(arc: Arc, gaps: slice) -> tuple[float, int]:
    """Short arcs first, and stalks last, so that they reach above the arcs of their word."""
    if arc.head is None:
        return float("inf"), 0
    return gaps.stop - gaps.start, abs(arc.head - arc.word)


def _mirrored(line: Line) -> Line:
    return line._replace(
        words=[word._replace(x=line.width - word.x) for word in line.words],
        arcs=[
            arc._replace(head_x=line.width - arc.head_x, x=line.width - arc.x) for arc in line.arcs
        ],
    )
