"""Lines of words, morphemes and glosses, put together word by word.

Toolbox lines them up in columns, which it counts in bytes or in characters. Papers and scripts
write one string for each word. Hand edits leave something in between.
"""

import bisect
import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Morph, Word, has_letters, value_of

_CELL = re.compile(r"[^ \t]+")
_WIDTHS: tuple[Callable[[str], int], ...] = (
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
    if not bundle.words.strip():
        joined = ["".join(group) for group in _grouped(bundle.morphemes)]
        bundle = bundle._replace(words=" ".join(re.sub("[-=~]", "", x) or x for x in joined))
    words = [Word(value_of(form)) for form in _CELL.findall(bundle.words)]
    placed = [_values_under(bundle.words, bundle.word_glosses or "")]
    if bundle.morphemes.strip():
        placed.append(_values_under(bundle.morphemes, bundle.glosses))
        forms = list(map(value_of, _CELL.findall(bundle.morphemes)))
        glosses = placed[-1] or [""] * len(forms)
        pos = _values_under(bundle.morphemes, bundle.pos) or [""] * len(forms)
        groups = _morphemes_under(bundle.words, bundle.morphemes)
        for word, group in zip(words, groups, strict=True):
            word.morphs = [Morph(forms[index], glosses[index], pos[index]) for index in group]
        lost = set(range(len(forms))).difference(*groups)
        if any(has_letters(forms[index]) for index in lost):
            placed.append(None)
        glossed = placed[0]
        if placed[1] is None:
            placed[1] = glossed = _values_under(bundle.words, bundle.glosses)
    else:
        placed.append(_values_under(bundle.words, bundle.glosses))
        glossed = placed[1] if bundle.glosses.strip() else placed[0]
    for word, gloss in zip(words, glossed or (), strict=False):
        word.gloss = gloss
    if not any(morph.pos for word in words for morph in word.morphs):
        for word, name in zip(words, _values_under(bundle.words, bundle.pos) or (), strict=False):
            word.pos = name
    return words, None not in placed


def _values_under(upper: str, lower: str) -> list[str] | None:
    """What the lower line says of each cell of the upper one. None if they do not match."""
    above, below = _CELL.findall(upper), _CELL.findall(lower)
    if not below:
        return [""] * len(above)
    groups = (
        _in_order(above, [[index] for index in range(len(below))], skip_marks=False)
        or (_by_columns(upper, lower) if is_padded(upper + lower) else None)
        or _in_order(above, _by_boundaries(below))
    )
    return groups and [value_of(_joined([below[index] for index in group])) for group in groups]


def _morphemes_under(words: str, morphemes: str) -> Groups:
    above, below = _CELL.findall(words), _CELL.findall(morphemes)
    by_boundaries = _in_order(above, _by_boundaries(below))
    if by_boundaries and not is_padded(words + morphemes):
        return by_boundaries
    return (
        _by_columns(words, morphemes, gaps=False)
        or by_boundaries
        or _in_order(above, [[index] for index in range(len(below))])
        or (_by_columns(words, morphemes) if is_padded(words + morphemes) else None)
        or _by_spelling(above, below)
    )


def is_padded(line: str) -> bool:
    return "  " in line


def _by_columns(upper: str, lower: str, gaps: bool = True) -> Groups | None:
    """None if a lower cell runs across the start of a column, or without `gaps` if a word has
    nothing under it."""
    above = _CELL.findall(upper)
    for width in _WIDTHS:
        for lines in ((upper, lower), (upper.lstrip(), lower.lstrip())):
            starts = [start for start, _ in _spans(lines[0], width)]
            groups: Groups = [[] for _ in starts]
            for index, (start, end) in enumerate(_spans(lines[1], width)):
                column = bisect.bisect_right(starts, start) - 1
                if column < 0 or bisect.bisect_right(starts, end) - 1 != column:
                    break
                if not groups[column] and start != starts[column]:
                    break
                groups[column].append(index)
            else:
                if gaps or all(
                    x or not has_letters(cell) for x, cell in zip(groups, above, strict=True)
                ):
                    return groups
    return None


def _spans(line: str, width: Callable[[str], int]) -> list[tuple[int, int]]:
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


def _grouped(line: str) -> list[list[str]]:
    cells = _CELL.findall(line)
    return [[cells[index] for index in group] for group in _by_boundaries(cells)]


def _in_order(above: Sequence[str], groups: Groups, skip_marks: bool = True) -> Groups | None:
    """One group for each cell, or for each that is not punctuation."""
    if len(groups) == len(above):
        return groups
    if skip_marks and len(groups) == sum(map(has_letters, above)):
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
