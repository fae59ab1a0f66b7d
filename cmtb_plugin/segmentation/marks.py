"""Whether a period or an apostrophe belongs to the word beside it."""

from collections.abc import Iterator

import regex

from cmtb_plugin.segmentation.conventions import COMMON_ABBREVIATIONS, Conventions
from cmtb_plugin.segmentation.tokens import APOSTROPHES, Pieces, fold, positions, starts_small

MAX_ABBREVIATION_LENGTH = 4
"""A word that is longer is taken for an abbreviation only if a list has it."""

_MAX_QUOTATION_LENGTH = 100
_PERIOD = frozenset(".")
_LOW_QUOTE = "‚"
_EDGE_MARKS = frozenset(APOSTROPHES + _LOW_QUOTE)
# "t.ex", "U.S", and capitalised words without a vowel, such as "Dr" and "St".
_ABBREVIATED = regex.compile(
    r"(?:(?:\p{L}\p{M}*){1,2}\.)+(?:\p{L}\p{M}*){1,3}(?<!com|org|net)"
    r"|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tvxz]{1,3}"
)
_ORDINAL = regex.compile(r"\d{1,4}|[IVX]{1,5}")


def with_marks_joined(pieces: Pieces, rules: Conventions) -> Pieces:
    joins = list(_apostrophe_joins(pieces, rules))
    inner = pieces.texts[:-1]
    if not rules.periods_apart and "." in inner:
        capitals = uses_capitals(pieces.texts)
        joins += [
            index - 1
            for index in positions(inner, _PERIOD)
            if abbreviates(pieces, index, rules, capitals)
        ]
    return pieces.joined(joins)


def uses_capitals(texts: list[str]) -> bool:
    """Whether most of the sentences that surely start here do so without a small letter."""
    firsts = [text for text in texts[:3] if text[0].isalpha()][:1] + [
        texts[index + 1]
        for index in positions(texts[:-1], _PERIOD)
        if len(texts[index - 1]) > MAX_ABBREVIATION_LENGTH
    ]
    return 2 * sum(map(starts_small, firsts)) <= len(firsts)


def abbreviates(pieces: Pieces, index: int, rules: Conventions, capitals: bool) -> bool:
    """Whether the period at `index` marks an abbreviation or an ordinal, and so no end."""
    _, texts, gaps = pieces
    if index == 0 or gaps[index - 1]:
        return False
    word = texts[index - 1]
    if index + 1 == len(texts):
        return False
    following = texts[index + 1]
    form = fold(word)
    if form in rules.abbreviations or form in COMMON_ABBREVIATIONS or _ABBREVIATED.fullmatch(word):
        return True
    goes_on = following in ",;:" or (capitals and starts_small(following))
    if _ORDINAL.fullmatch(word) and len(word) > word.isalpha():
        # A number that opens the text numbers a list; a year seldom is an ordinal.
        is_short = len(word) < 3
        return (index == 1 and is_short) or (rules.ordinals and (goes_on or is_short))
    if word == "I" and not goes_on:
        return index == 1 or texts[index - 2] == "."  # Else a pronoun, or the number of a king.
    if len(word) == 1 and word.isupper():
        return index == 1 or bool(gaps[index - 2]) or texts[index - 2] in ".(-"
    return goes_on and word.isalpha() and len(word) <= MAX_ABBREVIATION_LENGTH


def _apostrophe_joins(pieces: Pieces, rules: Conventions) -> Iterator[int]:
    """An apostrophe at a word's edge is a quotation mark if it pairs with another."""
    _, texts, gaps = pieces
    if _EDGE_MARKS.isdisjoint(texts):
        return
    loose: dict[int, int] = {}
    opening = closing = None
    for index in positions(texts, _EDGE_MARKS):
        touches_last = index > 0 and not gaps[index - 1]
        touches_next = index + 1 < len(texts) and not gaps[index]
        ends_word = touches_last and _is_word(texts[index - 1])
        starts_word = touches_next and _is_word(texts[index + 1])
        if texts[index] == _LOW_QUOTE:
            opening, closing = index, None
        elif ends_word and fold(texts[index - 1]) + "'" in rules.whole:
            yield index - 1
        elif starts_word and "'" + fold(texts[index + 1]) in rules.whole:
            yield index
        elif touches_next and (not touches_last or (starts_word and not ends_word)):
            opening, closing = index, None
            if starts_word:
                loose[index] = index
        elif opening is None or index - opening > _MAX_QUOTATION_LENGTH:
            if ends_word and not starts_word:
                loose[index] = index - 1
        elif not ends_word:
            # A mark after punctuation surely closes, so one that seemed to close is a letter.
            loose.pop(opening, None)
            if closing is not None:
                loose[closing] = closing - 1
            opening = closing = None
        elif closing is None:
            loose.pop(opening, None)
            closing = index
        else:
            loose[index] = index - 1
    if not rules.only_quotes:
        yield from loose.values()


def _is_word(text: str) -> bool:
    return any(map(str.isalpha, text[:4]))
