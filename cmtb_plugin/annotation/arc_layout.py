"""Where words and arcs go in a drawing, in pixels."""

import bisect
import functools
import itertools
import math
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LEVEL_HEIGHT = 22
ROWS = ("morphemes", "gloss", "tag", "other_tag")
"""The fields of a word that stand under it, from the top."""

_ROW_HEIGHT = 17
_SMALL_TYPE, _GLOSS_TYPE = 11 / 15, 13 / 15
_GAP, _LEAST_WIDTH = 14, 46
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
    morphemes: str = ""
    gloss: str = ""


class Arc(NamedTuple):
    """Words count from 0. An arc without a head is drawn as a label on a stalk."""

    head: int | None
    word: int
    label: str
    style: str = ""
    hint: str = ""
    below: bool = False


class MultiwordToken(NamedTuple):
    form: str
    words: range


class Diagram(NamedTuple):
    """What is drawn of a tree, in whatever format."""

    words: Sequence[Word]
    arcs: Sequence[Arc]
    tokens: Sequence[MultiwordToken] = ()
    direction: str = "ltr"


class PlacedWord(NamedTuple):
    word: Word
    number: int
    x: float
    direction: str


class PlacedToken(NamedTuple):
    form: str
    x: float
    width: float
    direction: str


class PlacedArc(NamedTuple):
    """What a line shows of an arc. An end on another line has that word's number, and no leg."""

    arc: Arc
    head_x: float
    x: float
    label_x: float
    height: int
    head_elsewhere: int | None = None
    word_elsewhere: int | None = None


class Line(NamedTuple):
    words: list[PlacedWord]
    arcs: list[PlacedArc]
    tokens: list[PlacedToken]
    width: float
    direction: str

    def height(self, below: bool = False) -> int:
        return max((one.height for one in self.arcs if one.arc.below == below), default=0)

    @property
    def rows(self) -> dict[str, int]:
        """How far under the words each row stands that this line has."""
        names = [name for name in ROWS if any(getattr(one.word, name) for one in self.words)]
        names += ["number", *["token"] * bool(self.tokens)]
        return {name: _ROW_HEIGHT * place + 2 for place, name in enumerate(names, 1)}


def direction_of(words: Iterable[str], usual: str | None = None) -> str:
    """That of the first word and of most words, "rtl" or "ltr"; `usual` where the two disagree.

    Names in Latin letters turn up in any script, so they have no say among most words.
    """
    directions = [(word, found) for word in words if (found := _first_direction(word))]
    if not directions:
        return usual or "ltr"
    first = directions[0][1]
    lead = sum(1 if own == "rtl" else -(word == word.lower()) for word, own in directions)
    most = "rtl" if lead > 0 else "ltr" if lead < 0 else first
    return usual or most if most != first else first


def _first_direction(word: str) -> str | None:
    strong = {"L": "ltr", "R": "rtl", "AL": "rtl"}
    return next(filter(None, map(strong.get, map(unicodedata.bidirectional, word))), None)


def lay_out(words: Sequence[Word], arcs: Sequence[Arc]) -> list[Line]:
    """One line, however long."""
    return lines_of(Diagram(words, arcs, (), direction_of(word.text for word in words)))


def lines_of(diagram: Diagram, width: float = math.inf) -> list[Line]:
    """Lines no wider than `width`, unless one token is. Each arc lies above those that it spans."""
    widths = _widths(diagram)
    inside = {index for token in diagram.tokens for index in token.words[1:]}
    if widths[1:] and not any(map(str.isalnum, diagram.words[-1].text)):
        inside.add(len(widths) - 1)
    breaks = [index for index in range(len(widths) + 1) if index not in inside]
    sizes = [sum(widths[start:end]) for start, end in itertools.pairwise(breaks)]
    if sum(sizes) <= width or len(sizes) == 1:
        return [_line(diagram, widths, range(len(widths)), 0)]
    spans = _evenly_wrapped(sizes, int(width) - 2 * _MARGIN)
    return [_line(diagram, widths, range(breaks[s.start], breaks[s.stop]), _MARGIN) for s in spans]


def wrapped_text(text: str, width: float) -> list[str]:
    words = text.split()
    spans = _wrapped([text_width(f"{word} ") for word in words], width)
    return [" ".join(words[span.start : span.stop]) for span in spans]


def text_width(text: str) -> int:
    """A generous guess, since the font is the browser's choice."""
    return sum(map(_letter_width, text))


@functools.cache
def _letter_width(letter: str) -> int:
    if unicodedata.category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 16
    if letter in " .,:;-[]()'Iijlft":
        return 6
    # From Devanagari on, most scripts have broader letters than Latin.
    return 14 if letter >= "\u0900" or letter in "mwMW%" else 11 if letter.isupper() else 9


def _widths(diagram: Diagram) -> list[int]:
    """Room for each word, what stands under it, and the labels of the arcs to its neighbours."""
    widths = [
        max(
            text_width(word.text),
            *(_GLOSS_TYPE * text_width(text) for text in (word.morphemes, word.gloss)),
            *(_SMALL_TYPE * text_width(tag) for tag in (word.tag, word.other_tag)),
        )
        + _GAP
        for word in diagram.words
    ]
    for arc in diagram.arcs:
        needed = _SMALL_TYPE * text_width(arc.label) + _HEAD_OFFSET
        if arc.head is not None and abs(arc.head - arc.word) == 1:
            needed += _HEAD_OFFSET
            widths[arc.head] = max(widths[arc.head], needed)
        widths[arc.word] = max(widths[arc.word], needed)
    for token in diagram.tokens:
        lacking = _GLOSS_TYPE * text_width(token.form) + _GAP - sum(widths[i] for i in token.words)
        for index in token.words:
            widths[index] += max(lacking, 0) / len(token.words)
    # Even widths put each word's middle on a whole pixel, where lines are sharp.
    return [max(2 * math.ceil(width / 2), _LEAST_WIDTH) for width in widths]


def _wrapped(widths: Sequence[int], room: float) -> list[range]:
    starts, used = [0], 0
    for index, width in enumerate(widths):
        if used and used + width > room:
            starts.append(index)
            used = 0
        used += width
    return [range(*ends) for ends in itertools.pairwise([*starts, len(widths)])]


def _evenly_wrapped(widths: Sequence[int], room: int) -> list[range]:
    """In the least room that takes no more lines, so that the last is not nearly empty."""
    count = len(_wrapped(widths, room))
    least = bisect.bisect_left(range(room), True, key=lambda x: len(_wrapped(widths, x)) <= count)
    return _wrapped(widths, least)


def _line(diagram: Diagram, widths: Sequence[int], span: range, margin: int) -> Line:
    words, direction = diagram.words, diagram.direction
    edges = list(itertools.accumulate((widths[index] for index in span), initial=margin))
    centres = {index: edges[place] + widths[index] // 2 for place, index in enumerate(span)}
    placed = [
        PlacedWord(words[index], index + 1, x, _first_direction(words[index].text) or direction)
        for index, x in centres.items()
    ]
    tokens = []
    for form, inside in diagram.tokens:
        if inside.start in span:
            left, right = edges[inside.start - span.start], edges[inside.stop - span.start]
            own = _first_direction(form) or direction
            tokens.append(PlacedToken(form, (left + right) // 2, right - left, own))
    width = edges[-1] + margin
    line = Line(placed, _place(diagram.arcs, centres, margin, width), tokens, width, direction)
    return _mirrored(line) if direction == "rtl" else line


def _place(
    arcs: Sequence[Arc], centres: dict[int, int], margin: int, width: int
) -> list[PlacedArc]:
    """The arcs that have an end among these words. The others are left out, to keep lines low."""
    first, last = min(centres, default=0), max(centres, default=0)

    def x_of(index: int) -> int:
        return centres.get(index, margin if index < first else width - margin)

    def gaps(arc: Arc) -> slice:
        """Gap 0 lies before the first word of the line."""
        left, right = sorted((arc.word if arc.head is None else arc.head, arc.word))
        return slice(max(left - first + 1, 0), min(right, last + 1) - first + 1)

    shown = [arc for arc in arcs if arc.word in centres or arc.head in centres]
    levels = {below: [0] * (len(centres) + 1) for below in (False, True)}
    placed = []
    for arc in sorted(shown, key=lambda arc: _order(arc, gaps(arc))):
        side, covered, x = levels[arc.below], gaps(arc), x_of(arc.word)
        if arc.head is None:
            level = 1 + max(side[arc.word - first : arc.word - first + 2])
            placed.append(PlacedArc(arc, x, x, x, level * LEVEL_HEIGHT))
            continue
        level = 1 + max(side[covered])
        side[covered] = [level] * len(side[covered])
        offset = (arc.head in centres) * (_HEAD_OFFSET if arc.head < arc.word else -_HEAD_OFFSET)
        head_x = x_of(arc.head) + offset
        # A label that is longer than its arc keeps clear of the numbers in the margins.
        clear = margin + math.ceil(_SMALL_TYPE * text_width(arc.label) / 2)
        label_x = min(max((head_x + x) // 2, clear), width - clear)
        elsewhere = [None if index in centres else index + 1 for index in (arc.head, arc.word)]
        placed.append(PlacedArc(arc, head_x, x, label_x, level * LEVEL_HEIGHT, *elsewhere))
    return placed


def _order(arc: Arc, gaps: slice) -> tuple[float, int]:
    """Short arcs first, and stalks last, so that they reach above the arcs of their word."""
    if arc.head is None:
        return math.inf, 0
    return gaps.stop - gaps.start, abs(arc.head - arc.word)


def _mirrored(line: Line) -> Line:
    end = line.width
    return line._replace(
        words=[word._replace(x=end - word.x) for word in line.words],
        tokens=[token._replace(x=end - token.x) for token in line.tokens],
        arcs=[
            arc._replace(head_x=end - arc.head_x, x=end - arc.x, label_x=end - arc.label_x)
            for arc in line.arcs
        ],
    )
