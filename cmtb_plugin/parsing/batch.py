"""A batch of sentences as arrays."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cmtb_plugin.catalogue.languages import normal_code
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError

MAX_WORDS = 2_000
"""Scores of arcs take memory by the square of a sentence's length."""

Arrays = dict[str, np.ndarray]
"""What a network takes in, by the names of its arguments."""


def check_length(sentence: Sentence) -> None:
    if len(sentence) > MAX_WORDS:
        raise CmtbError(
            f"{sentence.where}: {len(sentence):,} words, over the limit of {MAX_WORDS:,}."
        )


class WordTypes(NamedTuple):
    """The distinct words of a batch, by language, and each word's place among them all."""

    by_language: dict[str, list[str]]
    places: np.ndarray


class Batch:
    def __init__(self, sentences: Sequence[Sentence], language: str) -> None:
        """Words without `Lang=` in MISC are taken to be in `language`."""
        for sentence in sentences:
            check_length(sentence)
        self.sentences, self.language = sentences, language
        self.lengths = np.array([len(sentence) for sentence in sentences])
        self.is_word = np.arange(self.lengths.max()) < self.lengths[:, None]

    def column(self, name: str) -> list[Any]:
        return list(itertools.chain.from_iterable(getattr(s, name) for s in self.sentences))

    @functools.cached_property
    def places(self) -> list[tuple[Sentence, int]]:
        """Each word's sentence, and its index there."""
        return [(s, index) for s in self.sentences for index in range(len(s))]

    def padded(self, values: Iterable[int], padding: int = 0) -> np.ndarray:
        """(sentences, words), from one value for each word."""
        table = np.full(self.is_word.shape, padding, np.int64)
        table[self.is_word] = np.fromiter(values, np.int64)
        return table

    def word_types(self, known: Mapping[str, str]) -> WordTypes:
        """`known` gives a model's own code for each normal one. Other languages count as ours."""
        default = known[normal_code(self.language)]
        if "Lang=" not in "".join(self.column("misc")):
            words = self.column("words")
            rows = dict(zip(dict.fromkeys(words), itertools.count()))
            return WordTypes({default: list(rows)}, self.padded(map(rows.__getitem__, words)))
        own = [known.get(_marked_language(misc), default) for misc in self.column("misc")]
        keys = list(zip(own, self.column("words"), strict=True))
        by_language: dict[str, list[str]] = {}
        for language, word in dict.fromkeys(keys):
            by_language.setdefault(language, []).append(word)
        grouped = ((language, word) for language, words in by_language.items() for word in words)
        places = dict(zip(grouped, itertools.count()))
        return WordTypes(by_language, self.padded(map(places.__getitem__, keys)))


@functools.lru_cache(maxsize=1_000)
def _marked_language(misc: str) -> str:
    marks = (item[5:] for item in misc.split("|") if item.startswith("Lang="))
    return next(map(normal_code, marks), "")
