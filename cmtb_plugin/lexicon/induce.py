"""Cross-lingual vectors from parallel text.

A source word's vector describes its syntax: the words right next to it, and the tags and
labels that the treebank gives it. A target word takes the mean of the source words that it is
linked to, as in Guo et al. (2015). Rare words lean on what their spelling suggests.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cmtb_plugin.alignment.grid import encode, number
from cmtb_plugin.alignment.words.lexical import LinkCounts
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.lexicon.spelling import fit_spelling, spelling_features

_CONTEXT_WORDS = 1_000
_OFFSETS = (-2, -1, 1, 2)
_SPELLING_COUNT = 1.0
"""Spelling weighs as much as this many occurrences, or links."""


class Vectors(NamedTuple):
    words: list[str]
    vectors: np.ndarray
    spelling: np.ndarray
    weights: np.ndarray
    """How much each word matters to the clusters."""


def source_vectors(trees: Sequence[Sentence], text: Sequence[Words], dimensions: int) -> Vectors:
    words, ids, starts = encode([*(tree.words for tree in trees), *text])
    frequencies = np.bincount(ids)
    contexts = context_vectors(ids, starts, frequencies, dimensions)
    features = sparse.hstack([contexts, spelling_features(words)]).tocsr()
    tags = _profiles([tag for tree in trees for tag in tree.tags], ids, features)
    labels = _profiles([label for tree in trees for label in tree.labels], ids, features)
    vectors = reduced(np.hstack([contexts, tags, labels]), dimensions)
    return _with_spelling(words, vectors, frequencies, frequencies)


def target_vectors(source: Vectors, links: LinkCounts) -> Vectors:
    from sklearn.preprocessing import normalize

    rows = {word: row for row, word in enumerate(source.words)}
    linked = source.vectors[[rows[word] for word in links.source_words]]
    by_target = links.counts.T.tocsr()
    counts = np.asarray(by_target.sum(axis=1)).ravel()
    means = normalize(by_target, "l1") @ linked
    return _with_spelling(links.target_words, means, counts, links.target_frequencies)


def reduced(vectors: np.ndarray, dimensions: int) -> np.ndarray:
    """With `dimensions` columns, by PCA or padding, and unit deviation."""
    from sklearn.decomposition import PCA

    if vectors.shape[1] > dimensions:
        components = min(dimensions, len(vectors))
        vectors = PCA(components, svd_solver="full").fit_transform(vectors)
    vectors = vectors / max(vectors.std(), 1e-6)
    return np.pad(vectors, ((0, 0), (0, dimensions - vectors.shape[1]))).astype(np.float32)


def _with_spelling(
    words: list[str], vectors: np.ndarray, evidence: np.ndarray, frequencies: np.ndarray
) -> Vectors:
    features = spelling_features(words)
    trust = (evidence + 1e-6) / (evidence + _SPELLING_COUNT)
    spelling = fit_spelling(features, vectors, trust)
    blended = trust[:, None] * vectors + (1 - trust[:, None]) * (features @ spelling)
    return Vectors(words, blended.astype(np.float32), spelling, np.sqrt(frequencies))


def context_vectors(
    ids: np.ndarray, starts: np.ndarray, frequencies: np.ndarray, dimensions: int
) -> np.ndarray:
    """The SVD of positive mutual information with frequent neighbours, by their position."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    rare, boundary, width = _CONTEXT_WORDS, _CONTEXT_WORDS + 1, _CONTEXT_WORDS + 2
    ranks = np.argsort(np.argsort(-frequencies, kind="stable"))
    contexts = np.minimum(ranks, rare)[ids]
    sentences = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    blocks = []
    for offset in _OFFSETS:
        neighbours = np.where(
            np.roll(sentences, -offset) == sentences, np.roll(contexts, -offset), boundary
        )
        counts = sparse.csr_matrix(
            (np.ones(len(ids)), (ids, neighbours)), shape=(len(frequencies), width)
        )
        shares = np.bincount(neighbours, minlength=width) ** 0.75
        lift = normalize(counts, "l1") @ sparse.diags(shares.sum() / np.maximum(shares, 1))
        lift.data = np.maximum(np.log(lift.data), 0) / abs(offset)
        blocks.append(lift)
    information = normalize(sparse.hstack(blocks).tocsr())
    # Frequent words choose the axes, since their contexts are the reliable ones.
    weighted = sparse.diags(np.log1p(frequencies)) @ information
    _, _, axes = randomized_svd(weighted, min(dimensions, len(frequencies)), random_state=0)
    return normalize(information @ axes.T)


def _profiles(values: Sequence[str], ids: np.ndarray, features: sparse.csr_matrix) -> np.ndarray:
    """P(value | word), drawn towards what the word's features predict.

    `values` has one item for each word of the treebank, with which `ids` starts.
    """
    from sklearn.linear_model import Ridge

    kinds, kind_ids = number(values)
    counts = np.zeros((features.shape[0], len(kinds)))
    np.add.at(counts, (ids[: len(values)], kind_ids), 1)
    totals = counts.sum(axis=1, keepdims=True)
    seen = np.flatnonzero(totals)
    ridge = Ridge(5.0, fit_intercept=False, solver="lsqr", max_iter=30)
    ridge.fit(features[seen], counts[seen] / totals[seen])
    predicted = ridge.predict(features).reshape(counts.shape).clip(0, 1)
    return (counts + predicted) / (totals + 1)
