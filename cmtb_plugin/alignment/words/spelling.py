"""How alike two words are spelt, which links names, numbers and cognates that are seen once."""

import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

from cmtb_plugin.alignment.grid import Entries
from cmtb_plugin.compiled import kernel

_BITS = 128
_CHANCE_OVERLAP = 0.4


def spelling_similarity(entries: Entries) -> np.ndarray:
    """For each entry, from 0 to 1: the Dice overlap of letter pairs above what chance gives."""
    source, target = _signatures(entries.source_types), _signatures(entries.target_types)
    return _overlaps(source, target, entries.source, entries.target)


def _signatures(words: Sequence[str]) -> np.ndarray:
    """Each word's set of letter pairs, hashed into bits. Accents are ignored."""
    bits: dict[str, int] = {}
    signatures = bytearray()
    for word in words:
        if not word.isascii():
            decomposed = unicodedata.normalize("NFD", word)
            word = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
        padded = f" {word} "
        signature = 0
        for start in range(len(padded) - 1):
            letters = padded[start : start + 2]
            if letters not in bits:
                bits[letters] = 1 << zlib.crc32(letters.encode()) % _BITS
            signature |= bits[letters]
        signatures += signature.to_bytes(_BITS // 8, "little")
    return np.frombuffer(signatures, np.uint64).reshape(-1, _BITS // 64)


@kernel
def _overlaps(
    source_signatures: np.ndarray,
    target_signatures: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
) -> np.ndarray:
    similarity = np.empty(len(source), np.float32)
    for entry in range(len(source)):
        shared = total = 0
        for part in range(_BITS // 64):
            left = source_signatures[source[entry], part]
            right = target_signatures[target[entry], part]
            shared += _count_bits(left & right)
            total += _count_bits(left) + _count_bits(right)
        excess = max(2 * shared / total - _CHANCE_OVERLAP, 0) / (1 - _CHANCE_OVERLAP)
        similarity[entry] = excess * excess
    return similarity


@kernel
def _count_bits(bits: np.uint64) -> int:
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
