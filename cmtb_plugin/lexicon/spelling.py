"""A word's vector as its spelling suggests it. Stored lexicons depend on these very features."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

FEATURE_COUNT = 1 << 15

_DIGIT = re.compile(r"\d")
_RIDGE_PENALTY = 5.0
_RIDGE_ITERATIONS = 20


def spelling_ids(forms: Sequence[str]) -> np.ndarray:
    """(forms, features of a form): hashed endings, beginnings and kinds of character."""
    hashes = [zlib.crc32(text.encode()) for form in forms for text in _features(form)]
    return np.array(hashes, np.int64).reshape(len(forms), len(_features(""))) % FEATURE_COUNT


def spelling_features(forms: Sequence[str]) -> "sparse.csr_matrix":
    """The same as counts, (forms, FEATURE_COUNT)."""
    from scipy import sparse  # A light install has none, and parses with `spelling_ids`.

    ids = spelling_ids(forms)
    starts = np.arange(len(forms) + 1) * ids.shape[1]
    return sparse.csr_matrix(
        (np.ones(ids.size, np.float32), ids.ravel(), starts), shape=(len(forms), FEATURE_COUNT)
    )


def fit_spelling(
    features: "sparse.csr_matrix", vectors: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """Ridge regression from spelling features to vectors, (FEATURE_COUNT, dimensions)."""
    from sklearn.linear_model import Ridge  # Takes a second, and parsing has no need of it.

    ridge = Ridge(
        _RIDGE_PENALTY, fit_intercept=False, solver="lsqr", max_iter=_RIDGE_ITERATIONS, tol=1e-3
    )
    ridge.fit(features, vectors, sample_weight=trust)
    return ridge.coef_.reshape(-1, FEATURE_COUNT).T.astype(np.float32, order="C")


def _features(form: str) -> tuple[str, ...]:
    """The same number for every form."""
    # Decomposing cuts a Korean syllable into its letters.
    word = _DIGIT.sub("0", unicodedata.normalize("NFD", form))
    kind = (
        "letters" if form.isalpha() else "".join(sorted({unicodedata.category(c)[0] for c in word}))
    )
    return (
        "any", f"kind {kind}", f"length {min(len(word), 12) // 2}",
        f"1>{word[-1:]}", f"2>{word[-2:]}", f"3>{word[-3:]}", f"4>{word[-4:]}", f"5>{word[-5:]}",
        f"7>{word[-7:]}", f"2<{word[:2]}", f"4<{word[:4]}", f"6<{word[:6]}",
    )  # fmt: skip
