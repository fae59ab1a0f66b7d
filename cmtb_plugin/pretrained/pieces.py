"""Words to an encoder's pieces, in windows that it can take. This needs no PyTorch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

PADDING = -1

_PIECES_AT_EACH_END = 6
"""A longer word, as a rule an address or a code, loses its middle."""
_SPACES = ("▁", "Ġ")
"""Pieces that are a space alone, which running text does not have before punctuation."""
_REMEMBERED_WORDS = 100_000


class Windows(NamedTuple):
    """Both are (windows, pieces)."""

    pieces: np.ndarray
    places: np.ndarray
    """Of each piece's word in the padded batch, counted from 1. Marks and padding have 0."""


class PieceSplitter:
    def __init__(
        self, tokenizer: str, unknown: int, marks: Sequence[Sequence[int]], window: int
    ) -> None:
        """`tokenizer` is JSON; `marks` are the pieces that go before and after each window."""
        import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._unknown, self._marks, self._window = unknown, marks, window
        self._known: dict[str, list[int]] = {}

    def windows(self, *versions: Sequence[Sequence[str]]) -> Windows:
        """Versions of one batch of sentences correspond word for word, and share their places."""
        width = max(map(len, versions[0]))
        found = [
            window
            for sentences in versions
            for row, words in enumerate(sentences)
            for window in self._windows(words, 1 + row * width)
        ]
        table = np.full((len(found), max(map(len, found)), 2), (PADDING, 0), np.int64)
        for row, window in zip(table, found, strict=True):
            row[: len(window)] = window
        return Windows(table[:, :, 0].copy(), table[:, :, 1].copy())

    def pieces(self, word: str) -> list[int]:
        if word not in self._known:
            if len(self._known) >= _REMEMBERED_WORDS:
                self._known.clear()
            self._known[word] = self._split(word)
        return self._known[word]

    def _split(self, word: str) -> list[int]:
        # Tokenizers of bytes know the start of a word by the space before it.
        split = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        ids = [i for i, text in zip(split.ids, split.tokens, strict=True) if text not in _SPACES]
        del ids[_PIECES_AT_EACH_END:-_PIECES_AT_EACH_END]
        return ids or [self._unknown]

    def _windows(self, words: Sequence[str], first_place: int) -> Iterator[list[tuple[int, int]]]:
        """Each piece with its word's place. Windows overlap by half."""
        pieces = [
            (piece, place)
            for place, word in enumerate(words, first_place)
            for piece in self.pieces(word)
        ]
        before, after = ([(mark, 0) for mark in end] for end in self._marks)
        size = self._window
        for start in range(0, max(len(pieces) - (size + 1) // 2, 1), size // 2):
            yield before + pieces[start : start + size] + after
