"""Telling languages and spellings apart, by their words and their runs of letters."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import icu
import regex

from cmtb_plugin.corpus.conll import read_conllu
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.starter import SAMPLE
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.sources import USUAL_PIVOT, first_words
from cmtb_plugin.segmentation.unspaced import has_unspaced_script, listed_words
from cmtb_plugin.storage.cache import cached

Item = TypeVar("Item")

_CACHE_VERSION = 1
_MOST_CHARACTERS = 500_000
_WORDS_OF_A_TREEBANK = 4_000
_FEWEST_WORDS_TO_JUDGE = 300
_FEWEST_WORDS_TO_RESPELL = 2
_WORD = regex.compile(r"[\p{L}\p{M}]+")


class Profile:
    """How often a text has each word, and each run of three letters."""

    def __init__(self, lines: Sequence[str], most_characters: int = _MOST_CHARACTERS) -> None:
        count = len(lines) * most_characters // max(sum(map(len, lines)), 1)
        text = "\n".join(evenly(lines, max(count, 1)))[: 2 * most_characters]
        self.words: Counter[str] = Counter()
        for run, count in Counter(_WORD.findall(lookup_form(text))).items():
            for word in listed_words(run) if has_unspaced_script(run) else [run]:
                self.words[word] += count

    @functools.cached_property
    def trigrams(self) -> dict[str, float]:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            marked = f" {word} "
            for start in range(len(word)):
                counts[marked[start : start + 3]] += count
        total = counts.total()
        return {trigram: count / total for trigram, count in counts.items()}

    @property
    def is_enough_to_judge(self) -> bool:
        return self.words.total() >= _FEWEST_WORDS_TO_JUDGE

    def likeness(self, other: "Profile") -> float:
        """From 0 to 1: the share of their trigrams that two texts have in common."""
        others = other.trigrams
        return sum(min(share, others[t]) for t, share in self.trigrams.items() if t in others)

    def common_words_in(self, other: "Profile") -> float:
        """The share of the commonest words that are common in the other text too."""
        return len(set(self._commonest[:40]).intersection(other._commonest)) / 40

    @functools.cached_property
    def _commonest(self) -> list[str]:
        return [word for word, _ in self.words.most_common(200)]


Known = Mapping[str, Profile]
"""The profiles of other languages, by their codes."""


def known_languages(treebanks: Iterable[Treebank]) -> dict[str, Profile]:
    """Those of the treebanks, and English in any case."""
    files = {USUAL_PIVOT: SAMPLE / USUAL_PIVOT / "train.conllu"}
    files |= {treebank.language: treebank.files[0] for treebank in treebanks}
    return {language: _profile_of_trees(path) for language, path in files.items()}


def _profile_of_trees(path: Path) -> Profile:
    def texts() -> dict[str, list[str]]:
        return {"texts": [s.text for s in first_words(read_conllu(path), _WORDS_OF_A_TREEBANK)]}

    status = path.stat()
    key = [str(path.resolve()), status.st_size, status.st_mtime_ns]
    return Profile(cached("profiles", _CACHE_VERSION, key, texts)["texts"])


def look_alikes(own: Profile, other: Profile, least_share: float = 0) -> dict[str, str]:
    """The letters of one text that stand for like ones of the other, as Latin a for Cyrillic а."""
    letters = set("".join([*own.words, *other.words]))
    checker, firsts = icu.SpoofChecker(), dict[str, str]()
    shapes = {ord(x): firsts.setdefault(checker.getSkeleton(0, x), x) for x in sorted(letters)}
    by_shape = {word.translate(shapes): word for word in other.words}
    matched: Counter[str] = Counter()
    missed: Counter[tuple[str, str]] = Counter()
    for word in own.words:
        if word in other.words:
            matched.update(set(word))
        elif twin := by_shape.get(word.translate(shapes)):
            missed.update({(a, b) for a, b in zip(word, twin, strict=True) if a != b})
    return {
        letter: twin
        for (letter, twin), count in sorted(missed.items(), key=lambda item: item[::-1])
        if count >= max(_FEWEST_WORDS_TO_RESPELL, 4 * matched[letter], least_share * len(own.words))
    }


def named_letters(pairs: Mapping[str, str]) -> str:
    def named(letter: str) -> str:
        return f"{letter} (U+{ord(letter):04X}, {icu.Char.charName(ord(letter)).lower()})"

    listed = [f"{named(letter)} for {named(twin)}" for letter, twin in pairs.items()]
    return ", ".join(listed[:3]) + " and others" * (len(listed) > 3)


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    count = min(most, len(items))
    return [items[number * len(items) // count] for number in range(count)]
