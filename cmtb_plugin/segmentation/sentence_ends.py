"""Where sentences end, in any script."""

import itertools
import operator
import unicodedata

import icu
import regex

from cmtb_plugin.segmentation.conventions import Conventions
from cmtb_plugin.segmentation.marks import abbreviates, uses_capitals
from cmtb_plugin.segmentation.tokens import Pieces, is_space, is_word, positions, starts_small
from cmtb_plugin.segmentation.unspaced import has_unspaced_script

# Unicode's list lacks the stops of Khmer and Tibetan, and has the Burmese comma.
_STOPS = frozenset(icu.UnicodeSet("[[:Sentence_Terminal:][…។៕།༎]-[၊]]"))
# Marks that are stops after the letters of one script only.
_STOPS_OF_SCRIPT = {
    ";": regex.compile(r"\p{Greek}"),
    ":": regex.compile(r"\p{Armenian}"),
    "|": regex.compile(r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}]"),
    "::": regex.compile(r"\p{Ethiopic}"),
    "፡፡": regex.compile(r"."),
}
_MAY_OPEN_STOP = _STOPS | {stop[0] for stop in _STOPS_OF_SCRIPT}
_COMMAS = frozenset(",;:،、，")
_JAPANESE_QUOTATIVES = frozenset(["と", "って", "という"])
_QUOTES = frozenset("\"'“”‘’«»‹›")
_MAX_OPENING_MARKS = 4
_SPACE_MAY_BE_STOP = regex.compile(r"[[\p{Thai}\p{Lao}]&&[\p{L}\p{M}]]{2}", regex.V1)
_LONGEST_WITHOUT_STOP = 80
_SHORTEST_AT_A_SPACE = 15
"""In tokens. Most spaces part phrases, so a sentence ends at one only when it is due."""
LONGEST_SENTENCE = 250
_DUE_AFTER_A_MARK, _DUE_AT_A_SPACE, _DUE_ANYWHERE = 15, 50, 100
_FIRST_CHARACTER = operator.itemgetter(0)


def sentence_starts(pieces: Pieces, rules: Conventions) -> list[int]:
    """A sentence ends at a stop, with the marks that cling to it.

    In a text that uses capitals, a small letter after the stop mostly shows that it goes on.
    """
    texts = pieces.texts
    stops = list(positions(map(_FIRST_CHARACTER, texts[:-1]), _MAY_OPEN_STOP))
    capitals = bool(stops) and uses_capitals(texts)
    starts, end = [0], 0
    for index in stops:
        text = texts[index]
        if index < end or not _is_stop(texts, index):
            continue
        if text == "." and abbreviates(pieces, index, rules, capitals):
            continue
        end = index + 1
        while end < len(texts) and _clings(pieces, end):
            end += 1
        # A stop alone is no sentence, nor is the number of an item in a list.
        is_bare = index == starts[-1] or (index == starts[-1] + 1 and texts[index - 1].isdigit())
        if end < len(texts) and not is_bare and not _goes_on(pieces, index, end, capitals):
            starts.append(end)
    return starts


def with_starts_at_spaces(pieces: Pieces, starts: list[int]) -> list[int]:
    """Thai and Lao end a sentence with a mere space. What is too long for one is cut at some."""
    _, texts, gaps = pieces
    found = []
    for start, end in itertools.pairwise([*starts, len(texts)]):
        found.append(start)
        for index in range(start + 1, end) if end - start > _LONGEST_WITHOUT_STOP else ():
            is_due = index - found[-1] >= _SHORTEST_AT_A_SPACE and is_space(gaps[index - 1])
            if is_due and _SPACE_MAY_BE_STOP.match(texts[index - 1][-1] + texts[index][0]):
                found.append(index)
    return found


def with_long_runs_cut(pieces: Pieces, starts: list[int]) -> list[int]:
    """What is too long to be a sentence, such as speech without stops, is cut into stretches."""
    _, texts, gaps = pieces
    found = []
    for start, end in itertools.pairwise([*starts, len(texts)]):
        found.append(start)
        for index in range(start + 1, end) if end - start > LONGEST_SENTENCE else ():
            due = _DUE_ANYWHERE
            if is_space(gaps[index - 1]):
                is_pause = "\n" in gaps[index - 1] or not is_word(texts[index - 1])
                due = _DUE_AFTER_A_MARK if is_pause else _DUE_AT_A_SPACE
            if index - found[-1] >= due:
                found.append(index)
    return found


def _goes_on(pieces: Pieces, stop: int, end: int, capitals: bool) -> bool:
    """Whether the piece at `end` carries on the sentence that seemed to end at `stop`."""
    _, texts, gaps = pieces
    text = texts[stop]
    if texts[end] in _COMMAS or (end > stop + 1 and texts[end] in _JAPANESE_QUOTATIVES):
        return True
    first = next((t for t in texts[end : end + _MAX_OPENING_MARKS] if is_word(t)), "-")
    if not is_space(gaps[end - 1]) and texts[end - 1][0] in ".!?;:…\"'":
        # Chinese and Japanese put no space after a stop. Elsewhere it has been forgotten.
        return not (first.istitle() or (text[0] in "!?" and has_unspaced_script(first)))
    is_pause = text[0] == "…" or text.startswith("..")
    is_plain = text == "." and end == stop + 1 and texts[stop - 1][0].isalpha()
    return starts_small(first) and (is_pause or (capitals and not is_plain))


def _is_stop(texts: list[str], index: int) -> bool:
    if script := _STOPS_OF_SCRIPT.get(texts[index]):
        return any(map(script.match, texts[max(index - 2, 0) : index]))
    return texts[index][0] in _STOPS and not is_word(texts[index])


def _clings(pieces: Pieces, index: int) -> bool:
    """Whether the piece still belongs to the sentence whose stop it follows."""
    text = pieces.texts[index]
    kind = unicodedata.category(text[0])
    if kind in ("Pe", "So") or text.startswith((":)", ":-", ";)", ";-", ":(")):
        return True
    touches_last = not is_space(pieces.gaps[index - 1])
    touches_next = not pieces.gaps[index] and index + 1 < len(pieces.texts)
    if is_word(text):
        return False
    if text[0] in _STOPS:
        return touches_last or not touches_next or text == "།"
    if text[0] not in _QUOTES:
        return False
    if touches_last:
        return not (touches_next and text in "“‘" and pieces.texts[index + 1][0].isalnum())
    return not touches_next and kind != "Pi"
