"""The values that the steps of segmentation hand to each other."""

import itertools
import unicodedata
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import regex

from cmtb_plugin.corpus.lines import Words

APOSTROPHES = "'’‘"
HYPHENS = "-‐‑"

_HEAP_OF_ACCENTS = regex.compile(r"\P{Canonical_Combining_Class=0}{30,}")


class Token(NamedTuple):
    """A stretch of the text, and the words that Universal Dependencies (UD) sees in it."""

    text: str
    words: Words
    after: str = " "
    """The spaces and invisible characters between this token and the next."""
    before: str = ""
    """Those that open the text. Only its first token has any."""

    @property
    def space_after(self) -> bool:
        return is_space(self.after)


class Pieces(NamedTuple):
    """A text in pieces: `before`, and then each of `texts` followed by its gap."""

    before: str
    texts: list[str]
    gaps: list[str]

    def spans(self) -> list[tuple[int, int]]:
        lengths = map(len, itertools.chain.from_iterable(zip(self.texts, self.gaps, strict=True)))
        offsets = list(itertools.accumulate(lengths, initial=len(self.before)))
        return list(zip(offsets[:-1:2], offsets[1::2], strict=True))

    @classmethod
    def at(cls, spans: list[tuple[int, int]], text: str) -> "Pieces":
        starts = [start for start, _ in spans] + [len(text)]
        gaps = [text[end:start] for (_, end), start in zip(spans, starts[1:], strict=True)]
        return cls(text[: starts[0]], [text[start:end] for start, end in spans], gaps)

    @classmethod
    def of_chunks(cls, before: str, chunks: list[Words], between: Iterable[str]) -> "Pieces":
        """From the pieces of each chunk, the stretch of text between two gaps."""
        texts = list(itertools.chain.from_iterable(chunks))
        gaps = [""] * len(texts)
        for end, gap in zip(itertools.accumulate(map(len, chunks)), between, strict=True):
            gaps[end - 1] = gap
        return cls(before, texts, gaps)

    def joined(self, indices: Iterable[int]) -> "Pieces":
        """With each of these pieces joined to the one after it."""
        open_ended = set(indices)
        if not open_ended:
            return self
        texts: list[str] = []
        gaps: list[str] = []
        held: list[str] = []
        start = 0
        for index in sorted(open_ended):
            if not held:
                texts += self.texts[start:index]
                gaps += self.gaps[start:index]
            held += [self.texts[index], self.gaps[index]]
            if index + 1 not in open_ended:
                texts.append("".join(held) + self.texts[index + 1])
                gaps.append(self.gaps[index + 1])
                start, held = index + 2, []
        return Pieces(self.before, texts + self.texts[start:], gaps + self.gaps[start:])


def positions(texts: Iterable[str], wanted: Container[str]) -> Iterator[int]:
    """Where the wanted texts stand. Most rules concern a few marks, which this finds quickly."""
    return itertools.compress(itertools.count(), map(wanted.__contains__, texts))


def is_space(gap: str) -> bool:
    """Whether a gap parts words, as a direction mark alone does not."""
    return gap == " " or any(character.isspace() or character == "\u200b" for character in gap)


def is_word(text: str) -> bool:
    """Whether a token has a letter or a digit. A word may start with a mark that is a letter."""
    return any(map(str.isalnum, text))


def composed(text: str) -> str:
    """The text in NFC. Python takes quadratic time to order a heap of accents, so we sort it."""
    if unicodedata.is_normalized("NFC", text):
        return text
    text = _HEAP_OF_ACCENTS.sub(lambda m: "".join(sorted(m[0], key=unicodedata.combining)), text)
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The spelling under which rules know a token: lower case, with plain apostrophes."""
    return text.lower().replace("’", "'").replace("‘", "'")


def cased_like(token: str, words: Words) -> Words:
    """Words in the token's own letters where they spell it, or else with its first capital."""
    if "".join(words) == fold(token) and len(fold(token)) == len(token):
        ends = list(itertools.accumulate(map(len, words)))
        return tuple(token[start:end] for start, end in zip([0, *ends], ends, strict=False))
    if token[0].isupper():
        return (words[0][0].title() + words[0][1:], *words[1:])
    return words


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(chr(code))
        other = "x" if kind[0] in "LM" else fold(chr(code))[0]
        self[code] = {"Lu": "A", "Ll": "a", "Nd": "0"}.get(kind, other)
        return self[code]


_SHAPES = _Shapes()


def shape(text: str) -> str:
    """A for a capital, a for a small letter, x for any other, and 0 for a digit. Marks stay."""
    return text.translate(_SHAPES)


def starts_small(text: str) -> bool:
    """Georgian letters count as lower case, but have no capital to start a sentence with."""
    return text[0].islower() and text[0].title() != text[0]
