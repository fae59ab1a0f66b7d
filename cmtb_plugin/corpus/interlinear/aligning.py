"""Lines of words, morphemes and glosses, put together word by word.

Toolbox lines them up in columns, which it counts in bytes or in characters. Papers and scripts
write one string for each word. Hand edits leave something in between.
"""

import bisect
import difflib
import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Morph, Word, has_letters, value_of

Width = Callable[[str], int]

_CELL = re.compile(r"[^ \t]+")
_WIDTHS: tuple[Width, ...] = (
    lambda text: len(text.encode()),
    len,
    lambda text: sum(unicodedata.category(letter) != "Mn" for letter in text),
)
_MOST_TO_MATCH = 500

Groups = list[list[int]]
"""For each cell of a line, the cells of another line that stand under it."""


class Bundle(NamedTuple):
    """Lines that stand one under the other. Any may be empty."""

    words: str
    morphemes: str = ""
    glosses: str = ""
    pos: str = ""
    word_glosses: str = ""


def align(bundle: Bundle) -> tuple[list[Word], bool]:
    """The words, and whether every gloss and morpheme has found its place."""
    width = _width_of(bundle)
    under = functools.partial(_values_under, width=width)
    line = bundle.words if bundle.words.strip() else _spelt(bundle.morphemes)
    words = [Word(value_of(form)) for form in _CELL.findall(line)]
    forms = list(map(value_of, _CELL.findall(bundle.morphemes)))
    glosses, pos = (under(bundle.morphemes, x) if forms else None for x in bundle[2:4])
    groups = _morphemes_under(line, bundle.morphemes, width) if forms else []
    for word, group in zip(words, groups, strict=False):
        word.morphs = [
            Morph(forms[n], glosses[n] if glosses else "", pos[n] if pos else "") for n in group
        ]
    # A line that does not stand under the morphemes may stand under the words.
    whole = bundle.word_glosses if glosses else bundle.glosses or bundle.word_glosses
    word_glosses = under(line, whole)
    for word, gloss in zip(words, word_glosses or (), strict=False):
        word.gloss = gloss
    for word, name in zip(words, under(line, "" if pos else bundle.pos) or (), strict=False):
        word.pos = name
    lost = set(range(len(forms))).difference(*groups)
    return words, word_glosses is not None and not any(has_letters(forms[n]) for n in lost)


def _values_under(upper: str, lower: str, width: Width) -> list[str] | None:
    """What the lower line says of each cell of the upper one. None if they do not match."""
    above, below = _CELL.findall(upper), _CELL.findall(lower)
    if not below:
        return [""] * len(above)
    by_columns = _by_columns(upper, lower, width) if is_padded(upper + lower) else None
    if len(above) == len(below) and not (by_columns and is_padded(upper) and is_padded(lower)):
        return list(map(value_of, below))
    groups = by_columns or _in_order(above, _by_boundaries(below))
    return [value_of(_joined([below[n] for n in group])) for group in groups] if groups else None


def _morphemes_under(words: str, morphemes: str, width: Width) -> Groups:
    above, below = _CELL.findall(words), _CELL.findall(morphemes)
    by_boundaries = _in_order(above, _by_boundaries(below))
    by_columns = _by_columns(words, morphemes, width) if is_padded(words + morphemes) else None
    if by_columns and all(x or not has_letters(y) for x, y in zip(by_columns, above, strict=True)):
        return by_columns
    return (
        by_boundaries
        or _in_order(above, [[index] for index in range(len(below))])
        or by_columns
        or _by_spelling(above, below)
    )


def is_padded(line: str) -> bool:
    return "  " in line


def _width_of(bundle: Bundle) -> Width:
    """The way of counting by which most cells start one under another."""

    def agreement(width: Width) -> int:
        starts = Counter(start for line in bundle for start, _ in _spans(line, width))
        return sum(count * count for count in starts.values())

    return len if all(map(str.isascii, bundle)) else max(_WIDTHS, key=agreement)


def _by_columns(upper: str, lower: str, width: Width) -> Groups | None:
    """None unless the lower cells start with the columns and stay inside them."""
    # Spaces after a marker may line it up with a longer marker, or leave a first cell empty.
    for lines in ((upper, lower), (upper.lstrip(), lower.lstrip())):
        starts = [start for start, _ in _spans(lines[0], width)]
        groups: Groups = [[] for _ in starts]
        for index, (start, end) in enumerate(_spans(lines[1], width)):
            column = bisect.bisect_right(starts, start) - 1
            is_inside = column >= 0 and bisect.bisect_right(starts, end) - 1 == column
            if not is_inside or not (groups[column] or start == starts[column]):
                break
            groups[column].append(index)
        else:
            return groups
    return None


def _spans(line: str, width: Width) -> list[tuple[int, int]]:
    spans, position, read = [], 0, 0
    for cell in _CELL.finditer(line):
        start = position + cell.start() - read
        position, read = start + width(cell[0]), cell.end()
        spans.append((start, position))
    return spans


def _by_boundaries(cells: Sequence[str]) -> Groups:
    """Cells that hyphens and equals signs tie together."""
    groups: Groups = []
    for index, cell in enumerate(cells):
        if index and (cell[0] in BOUNDARIES or cells[index - 1][-1] in BOUNDARIES):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _spelt(morphemes: str) -> str:
    """A line of words for a file that has none."""
    return " ".join(re.sub("[-=~]", "", x) or x for x in _joined(morphemes.split()).split())


def _in_order(above: Sequence[str], groups: Groups) -> Groups | None:
    """One group for each cell, or for each that is not punctuation."""
    if len(groups) == len(above):
        return groups
    if len(groups) == sum(map(has_letters, above)):
        rest = iter(groups)
        return [next(rest) if has_letters(cell) else [] for cell in above]
    return None


def _by_spelling(above: Sequence[str], below: Sequence[str]) -> Groups:
    """Words that their morphemes spell, and equally many between two such."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.lower())))

    found = _by_boundaries(below)[:_MOST_TO_MATCH]
    spelt = [letters("".join(below[index] for index in group)) for group in found]
    matcher = difflib.SequenceMatcher(
        None, list(map(letters, above[:_MOST_TO_MATCH])), spelt, False
    )
    groups: Groups = [[] for _ in above]
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        if end - start == other_end - other_start:
            groups[start:end] = found[other_start:other_end]
    return groups


def _joined(cells: Sequence[str]) -> str:
    return re.sub(r" (?=[-=~])|(?<=[-=~]) ", "", " ".join(cells))
