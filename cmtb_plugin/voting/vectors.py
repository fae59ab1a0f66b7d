"""What plain text says of words: those that keep the same company start out alike.

The vectors are stored in the network's table of words and affixes, as fastText's are, so that a
word which the text lacks gets one too.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from cmtb_plugin.alignment.grid import encode
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.lexicon.induce import context_vectors
from cmtb_plugin.parsing.encoder_inputs import SPELLING_BUCKETS, spelling_ids

_DIMENSIONS = 48
_FEWEST_WORDS = 20_000
"""Of text. With less, too few words are met often enough."""
_MOST_TYPES = 40_000
_SURE_COUNT = 5
_RIDGE_PENALTY = 0.5
_DEVIATION = 0.5


def spelling_table(text: Sequence[Words]) -> np.ndarray | None:
    """(buckets, dimensions), such that the rows of a word's features add up to its vector."""
    from sklearn.linear_model import Ridge

    distinct = list(dict.fromkeys(text))
    if sum(map(len, distinct)) < _FEWEST_WORDS:
        return None
    words, ids, starts = encode(distinct)
    frequencies = np.bincount(ids)
    common = np.argsort(-frequencies, kind="stable")[:_MOST_TYPES]
    vectors = context_vectors(ids, starts, frequencies, _DIMENSIONS)[common]
    vectors = vectors - vectors.mean(axis=0)
    rows = np.array([spelling_ids(words[index]) for index in common])
    features = sparse.csr_matrix(
        (np.ones(rows.size, np.float32), rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1]),
        shape=(len(rows), SPELLING_BUCKETS),
    )
    counts = frequencies[common]
    ridge = Ridge(_RIDGE_PENALTY, fit_intercept=False, solver="lsqr", max_iter=30, tol=1e-3)
    ridge.fit(
        features,
        vectors * _DEVIATION / max(vectors.std(), 1e-6),
        sample_weight=counts / (counts + _SURE_COUNT) * np.log2(1 + counts),
    )
    return np.ascontiguousarray(ridge.coef_.reshape(-1, SPELLING_BUCKETS).T, np.float32)
