"""An encoder's vector for each piece, in 8 bits a number or, for rare pieces, in 4."""

from dataclasses import dataclass

import numpy as np

COMMON_PIECES = 8_000
"""Tokenizers number their marks and most frequent pieces first. These are always kept in 8 bits."""

_MOST_BYTES = 56_000_000
_FOUR_BIT_STEP = 0.335
"""In standard deviations: of 16 even steps, these round a normal variable best."""
_HALVES = (np.stack(np.divmod(np.arange(256), 16), axis=1) - 7.5).astype(np.float32)
"""The two numbers that each byte holds."""


@dataclass(frozen=True)
class PieceTable:
    fine: np.ndarray
    """(the first pieces, dimensions)"""
    coarse: np.ndarray
    """(the other pieces, dimensions / 2)"""
    steps: np.ndarray
    """What 1 stands for in each piece's row, in `deviations` from `means`."""
    means: np.ndarray
    deviations: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, most_bytes: int = _MOST_BYTES) -> "PieceTable":
        """As many pieces get 8 bits as `most_bytes` leaves room for."""
        count, width = vectors.shape
        fitting = count if width % 2 else 2 * most_bytes // width - count
        standard = vectors.astype(np.float32)
        means, deviations = standard.mean(axis=0), standard.std(axis=0) + 1e-9
        standard -= means
        standard /= deviations
        fine, coarse = np.split(standard, [max(fitting, COMMON_PIECES)])
        fine_steps = np.abs(fine).max(axis=1) / 127 + 1e-9
        coarse_steps = np.linalg.norm(coarse, axis=1) * (_FOUR_BIT_STEP / width**0.5) + 1e-9
        coarse /= coarse_steps[:, None]
        halves = (coarse + 8).clip(0, 15).astype(np.uint8).reshape(len(coarse), width // 2, 2)
        return cls(
            np.rint(fine / fine_steps[:, None]).astype(np.int8),
            16 * halves[:, :, 0] + halves[:, :, 1],
            np.concatenate([fine_steps, coarse_steps]),
            means,
            deviations,
        )

    def look_up(self, pieces: np.ndarray) -> np.ndarray:
        """(pieces, dimensions)"""
        rows = np.empty((len(pieces), len(self.means)), np.float32)
        is_fine = pieces < len(self.fine)
        rows[is_fine] = self.fine[pieces[is_fine]]
        if len(rare := pieces[~is_fine] - len(self.fine)):
            rows[~is_fine] = _HALVES.take(self.coarse[rare], axis=0).reshape(len(rare), -1)
        return rows * self.steps[pieces, None] * self.deviations + self.means
