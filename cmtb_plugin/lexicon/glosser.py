"""Glosses for plain text, learnt from a glossed corpus.

A known word gets its commonest gloss. Any other is cut into the likeliest beginning, stem and
ending. Each of the three is either one that known words have, or a new string of letters.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from cmtb_plugin.corpus.gloss_pieces import Piece
from cmtb_plugin.corpus.glosses import UNKNOWN_STEM, GlossTable, glosses_of, stem_morph
from cmtb_plugin.corpus.sentence import Sentence

_LONGEST_WORD = 40
_SHORTEST_STEM = 2
_NEAR_STEM_WEIGHT = 0.3
"""A stem less its last letter, which an ending often changes, counts as this much of the stem."""


class Analysis(NamedTuple):
    """A known word in three parts, and what each part means."""

    forms: tuple[str, str, str]
    glosses: tuple[str, str, str]


class Glosser:
    def __init__(self, words: Mapping[str, str], analyses: Iterable[Analysis]) -> None:
        self._words, self._analyses = dict(words), list(analyses)
        self._guesses: dict[str, str | None] = {}

    @classmethod
    def learn(cls, sentences: Iterable[Sentence], table: GlossTable | None = None) -> "Glosser":
        table = table or GlossTable()
        counts: Counter[tuple[str, str]] = Counter()
        stems: dict[tuple[str, str], str | None] = {}
        for sentence in sentences:
            for index, gloss in enumerate(glosses_of(sentence)):
                if gloss:
                    entry = _key(sentence.words[index]), gloss
                    counts[entry] += 1
                    if not stems.get(entry):
                        stems[entry] = stem_morph(sentence, index, table)
        return cls(_commonest(counts, table), _analyses(stems, table))

    def to_json(self) -> dict[str, Any]:
        analyses = [[*analysis.forms, *analysis.glosses] for analysis in self._analyses]
        return {"words": self._words, "analyses": analyses}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Glosser":
        rows = stored["analyses"]
        return cls(stored["words"], (Analysis(tuple(row[:3]), tuple(row[3:])) for row in rows))

    def gloss(self, word: str) -> str | None:
        """None if nothing of the word is known. A new stem is glossed as `UNKNOWN_STEM`."""
        key = _key(word)
        if key in self._words:
            return self._words[key]
        bare = _bare(key)
        if bare not in self._guesses:
            if len(self._guesses) > 100_000:
                self._guesses.clear()
            self._guesses[bare] = self._bare_words.get(bare) or self._guess(bare)
        return self._guesses[bare]

    @cached_property
    def _bare_words(self) -> dict[str, str]:
        return {_bare(key): gloss for key, gloss in reversed(self._words.items()) if _bare(key)}

    @cached_property
    def _parts(self) -> list["_Part"]:
        beginnings, stems, endings = (
            [(analysis.forms[n], analysis.glosses[n], 1.0) for analysis in self._analyses]
            for n in range(3)
        )
        stems += [(form[:-1], gloss, _NEAR_STEM_WEIGHT) for form, gloss, _ in stems if form[3:]]
        return [_Part(beginnings), _Part(stems), _Part(endings)]

    def _guess(self, word: str) -> str | None:
        if not (self._analyses and _SHORTEST_STEM <= len(word) <= _LONGEST_WORD):
            return None
        if not any(map(str.isalpha, word)):
            return None
        beginnings, stems, endings = self._parts
        before = [beginnings.chance(word[:start]) for start in range(len(word))]
        after = [endings.chance(word[end:]) for end in range(len(word) + 1)]
        _, start, end = max(
            (before[start] * stems.chance(word[start:end]) * after[end], start, end)
            for start in range(len(word))
            for end in range(start + _SHORTEST_STEM, len(word) + 1)
        )
        # A new string of affixes means what its longest known outer part means.
        parts = (
            beginnings.gloss(word[:n] for n in range(start, -1, -1)),
            stems.gloss([word[start:end]]) or UNKNOWN_STEM,
            endings.gloss(word[n:] for n in range(end, len(word) + 1)),
        )
        gloss = "-".join(filter(None, parts))
        return None if gloss == UNKNOWN_STEM else gloss


class _Part:
    """The strings that fill one place in words, smoothed by Witten and Bell's rule."""

    def __init__(self, entries: Iterable[tuple[str, str, float]]) -> None:
        self._glosses: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        for form, gloss, weight in entries:
            self._glosses[form][gloss] += weight
        self._counts = {form: sum(glosses.values()) for form, glosses in self._glosses.items()}
        self._total = sum(self._counts.values()) + len(self._counts)
        self._pairs = Counter(pair for form in self._counts for pair in _letter_pairs(form))
        self._letters = Counter(letter for form in self._counts for letter in f"{form} ")
        self._letter_count = self._letters.total() + 40

    def chance(self, form: str) -> float:
        spelling = math.prod(
            (self._pairs[last, letter] + 8 * (self._letters[letter] + 1) / self._letter_count)
            / (self._letters[last] + 8)
            for last, letter in _letter_pairs(form)
        )
        return (self._counts.get(form, 0) + len(self._counts) * spelling) / self._total

    def gloss(self, forms: Iterable[str]) -> str:
        """The commonest gloss of the first form that is known."""
        glosses = next((self._glosses[form] for form in forms if form in self._counts), {"": 1.0})
        return max(glosses, key=glosses.__getitem__)


def _letter_pairs(form: str) -> Iterable[tuple[str, str]]:
    return zip(f" {form}", f"{form} ", strict=True)


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower().replace("’", "'"))


def _bare(key: str) -> str:
    """Without tones, accents and the marks of length and clitics, which vary within a stem."""
    return re.sub("[\u0300-\u036fːˑ=-]", "", unicodedata.normalize("NFD", key))


def _commonest(counts: Counter[tuple[str, str]], table: GlossTable) -> dict[str, str]:
    """Each word's commonest gloss with its commonest reading, the commonest words first."""
    readings: Counter[tuple[str, str]] = Counter()
    for (word, gloss), count in counts.items():
        readings[word, table.read(gloss).reading] += count
    words: dict[str, str] = {}
    for word, gloss in sorted(
        counts,
        key=lambda entry: (-readings[entry[0], table.read(entry[1]).reading], -counts[entry]),
    ):
        words.setdefault(word, gloss)
    return words


def _analyses(stems: Mapping[tuple[str, str], str | None], table: GlossTable) -> list[Analysis]:
    entries = [
        (_bare(word), _gloss_parts(gloss, table), stem and _bare(_key(stem)))
        for (word, gloss), stem in stems.items()
        if table.read(gloss).lexical and table.read(gloss).reading and len(word) <= _LONGEST_WORD
    ]
    relatives = defaultdict(set)
    edges: Counter[tuple[str, str, bool]] = Counter()
    for word, (before, reading, after), _ in entries:
        relatives[reading].add(word)
        edges.update((before, word[:n], False) for n in range(1, len(word)))
        edges.update((after, word[n:], True) for n in range(1, len(word)))
    analyses = []
    for word, glosses, stem in entries:
        before, reading, after = glosses
        others = (
            [stem] if stem else sorted(relatives[reading] - {word})[:20] if before or after else []
        )
        start, end = _shared_span(word, others, _SHORTEST_STEM if stem else 3) or (
            _affix_length([edges[before, word[:n], False] for n in range(1, len(word))], before),
            len(word)
            - _affix_length([edges[after, word[-n:], True] for n in range(1, len(word))], after),
        )
        if end - start >= _SHORTEST_STEM:
            analyses.append(Analysis((word[:start], word[start:end], word[end:]), glosses))
    return analyses


def _shared_span(word: str, others: Iterable[str], shortest: int) -> tuple[int, int] | None:
    """The least part of the word, of this length or more, that it shares with one of the others."""
    matches = (SequenceMatcher(None, word, other).find_longest_match() for other in others)
    spans = [(match.size, match.a) for match in matches if match.size >= shortest]
    return (min(spans)[1], sum(min(spans))) if spans else None


def _affix_length(sharing: list[int], labels: str) -> int:
    """How many letters at an edge are common among words with these labels there."""
    if not (labels and sharing):
        return 0
    return sum(count >= max(2, sharing[0] / 2) for count in sharing[:-1])


def _gloss_parts(gloss: str, table: GlossTable) -> tuple[str, str, str]:
    """The labels before the lexical part, that part, and the labels after it."""

    def joined(pieces: list[Piece]) -> str:
        text = "".join(piece.gap + piece.text for piece in pieces if piece.is_label)
        return re.sub(r"[\[\]()]", ".", text).strip("-=.~:\\ ")

    pieces = table.pieces(gloss)
    first = next(number for number, piece in enumerate(pieces) if not piece.is_label)
    reading = table.read(gloss).reading.replace(" ", "_")
    return joined(pieces[:first]), reading, joined(pieces[first:])
