"""What a word's tag and affixes say of its features, as the user's trees have taught it.

A network needs many trees to learn a paradigm, and a linear model needs few. So the scores of the
two are averaged. The linear model is plain JSON, so that a card can hold it:

    words     how many it has learnt from
    weights   cue -> feature, such as Case=Nom -> what the cue adds to the feature's log odds
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

Affixes = dict[str, Any]

ALWAYS = ""
"""The cue that every word has."""

_WORTH_OF_THE_NETWORK = 1_000
"""In words."""
_CAUTION = 0.5
"""Each model is the more cautious where the other is right, so their mean is too low by this."""


def cues(word: str, tag: str) -> list[str]:
    """Stored models depend on these very cues."""
    word = word.lower()
    return [
        ALWAYS,
        tag,
        f"={word}",
        f"{tag} ={word}",
        *(f"-{word[-size:]}" for size in range(1, min(len(word), 3) + 1)),
        *(f"{tag} -{word[-size:]}" for size in range(1, min(len(word), 5) + 1)),
        *(f"{tag} +{word[:size]}" for size in range(1, min(len(word) - 1, 4) + 1)),
    ]


def with_affixes(
    scores: np.ndarray,
    features: Sequence[str],
    affixes: Affixes,
    words: Sequence[str],
    tags: Sequence[str],
) -> np.ndarray:
    """`scores` is (words, features). A feature that the trees lack keeps the network's score."""
    table = _table(_Same(affixes), tuple(features))
    return scores * table.kept + np.array(list(map(table.row, words, tags)))


class _Table:
    def __init__(self, affixes: Affixes, features: Sequence[str]) -> None:
        columns = {feature: column for column, feature in enumerate(features)}
        share = affixes["words"] / (affixes["words"] + _WORTH_OF_THE_NETWORK)
        self._rows = {cue: row for row, cue in enumerate(affixes["weights"])}
        self._weights = np.zeros((len(self._rows), len(features)), np.float32)
        for row, weights in zip(self._weights, affixes["weights"].values(), strict=True):
            for feature in weights.keys() & columns.keys():
                row[columns[feature]] = share * weights[feature]
        is_known = self._weights.any(axis=0)
        self._weights[self._rows[ALWAYS]] += _CAUTION * is_known
        self.kept = (1 - share * is_known).astype(np.float32)
        self.row = functools.lru_cache(50_000)(self._row)

    def _row(self, word: str, tag: str) -> np.ndarray:
        rows = [self._rows[cue] for cue in cues(word, tag) if cue in self._rows]
        return self._weights[rows].sum(axis=0)


class _Same:
    """A key that stands for one object, since hashing a model would take longer than a batch."""

    def __init__(self, value: Affixes) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


@functools.lru_cache(maxsize=4)
def _table(affixes: _Same, features: tuple[str, ...]) -> _Table:
    return _Table(affixes.value, features)
