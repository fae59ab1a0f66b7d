"""Tokens as they stand in the text: one token, such as French "du", may hold several words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.corpus.sentence import Sentence


class SurfaceToken(NamedTuple):
    form: str
    words: range
    """The 0-based indices of its words."""
    misc: str
    line: int | None
    """The index of its range line among the sentence's `other_lines`, if it has one."""


def surface_tokens(sentence: Sentence) -> list[SurfaceToken]:
    ranges = {}
    for place, (_, line) in enumerate(sentence.other_lines):
        cells = line.split("\t")
        first, dash, last = cells[0].partition("-")
        if dash and first.isdecimal():
            words = range(int(first) - 1, min(int(last), len(sentence)))
            if words:
                ranges[words.start] = SurfaceToken(cells[1], words, cells[-1], place)
    tokens, index = [], 0
    while index < len(sentence):
        word = SurfaceToken(
            sentence.words[index], range(index, index + 1), sentence.misc[index], None
        )
        tokens.append(ranges.get(index, word))
        index = tokens[-1].words.stop
    return tokens


def with_token_misc(sentence: Sentence, tokens: Sequence[SurfaceToken]) -> Sentence:
    """The sentence with the MISC of these tokens, which are its own but for that."""
    misc, other_lines = list(sentence.misc), list(sentence.other_lines)
    for token in tokens:
        if token.line is None:
            misc[token.words.start] = token.misc
        else:
            position, line = other_lines[token.line]
            other_lines[token.line] = position, line.rpartition("\t")[0] + "\t" + token.misc
    return replace(sentence, misc=tuple(misc), other_lines=tuple(other_lines))
