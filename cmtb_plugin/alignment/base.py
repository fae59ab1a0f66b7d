"""What every aligner takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.storage.bundle import Bundle

MAX_WORDS = 400
"""A pair with a longer side is neither trained on nor aligned."""


@dataclass(frozen=True, slots=True)
class Alignment:
    """Link probabilities of one pair, (source words, target words); (0, 0) if it has none.

    `forward[i, j]` is p(e_i | f_j) and `reverse[i, j]` is p(f_j | e_i). What a word's
    probabilities leave of 1 belongs to null. A model with one direction gives one array as both.
    """

    forward: np.ndarray
    reverse: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.forward if self.reverse is self.forward else (self.forward + self.reverse) / 2

    @property
    def closeness(self) -> float:
        """From 0 to 1: the share of words on both sides that the two directions link alike."""
        return 2 * float(np.minimum(self.forward, self.reverse).sum()) / sum(self.forward.shape)

    @property
    def posteriors(self) -> np.ndarray:
        """p(e_i | f_j) from both directions, (target words, 1 + source words), with null first."""
        linked = self.mean.T
        total = linked.sum(axis=1, keepdims=True)
        return np.concatenate([np.maximum(1 - total, 0), linked / np.maximum(total, 1)], axis=1)


_NO_CELLS = np.zeros((0, 0), np.float32)
UNALIGNED = Alignment(_NO_CELLS, _NO_CELLS)


@dataclass
class Alignments:
    """One alignment for each pair."""

    items: list[Alignment]
    fallbacks: list[int] = field(default_factory=list)
    """The indices of pairs that a tree model left to its word model."""


@dataclass(kw_only=True)
class Aligner(ABC):
    """A model of word links. Its fields are its settings."""

    name: ClassVar[str]
    symmetrization: ClassVar[str] = "threshold"
    threshold = 0.5
    """With `symmetrization`, the way to links that suits the model best."""

    def train(self, pairs: Sequence[SentencePair]) -> None:
        """Learn from the pairs that are alignable."""
        self._train([pair for pair in pairs if is_alignable(pair)])

    def align(self, pairs: Sequence[SentencePair]) -> Alignments:
        indices = [index for index, pair in enumerate(pairs) if is_alignable(pair)]
        found = self._align([pairs[index] for index in indices]) if indices else Alignments([])
        items = [UNALIGNED] * len(pairs)
        for index, alignment in zip(indices, found.items, strict=True):
            items[index] = alignment
        return Alignments(items, [indices[index] for index in found.fallbacks])

    def check(self, pairs: Sequence[SentencePair]) -> None:  # noqa: B027
        """Refuse pairs that lack what the model needs, before any work is done."""

    @abstractmethod
    def _train(self, pairs: Sequence[SentencePair]) -> None: ...

    @abstractmethod
    def _align(self, pairs: Sequence[SentencePair]) -> Alignments: ...

    @abstractmethod
    def state(self) -> Bundle:
        """All that training has learned."""

    @abstractmethod
    def restore(self, state: Bundle) -> None: ...


def is_too_long(pair: SentencePair) -> bool:
    return len(pair.source) > MAX_WORDS or len(pair.target) > MAX_WORDS


def is_alignable(pair: SentencePair) -> bool:
    return bool(pair.source and pair.target) and not is_too_long(pair)


def swapped(pairs: Sequence[SentencePair]) -> list[SentencePair]:
    return [SentencePair(pair.target, pair.source) for pair in pairs]
