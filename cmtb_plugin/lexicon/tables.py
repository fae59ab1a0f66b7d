"""Vectors and clusters for any word of the languages that a parser knows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.lexicon.spelling import spelling_ids
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

FORMAT_VERSION = 1


@dataclass
class WordTable:
    """One language's words, in their lookup forms."""

    words: list[str]
    vectors: np.ndarray
    clusters: np.ndarray
    spelling: np.ndarray
    """(spelling features, dimensions): gives a vector to a word that is not listed."""


class Lexicon:
    def __init__(self, tables: dict[str, WordTable], centroids: np.ndarray) -> None:
        self.tables, self.centroids = tables, centroids
        self._rows = {
            language: {word: row for row, word in enumerate(table.words)}
            for language, table in tables.items()
        }

    @property
    def dimensions(self) -> int:
        return int(self.centroids.shape[1])

    def look_up(self, words: Sequence[str], language: str) -> tuple[np.ndarray, np.ndarray]:
        """Vectors, (words, dimensions), and clusters. Unlisted words get theirs by spelling."""
        table, known = self.tables[language], self._rows[language]
        forms = [lookup_form(word, language) for word in words]
        # Older lexicons list a word such as İzmir under its form without a language.
        rows = np.array(
            [
                known[form] if form in known else known.get(lookup_form(word), -1)
                for word, form in zip(words, forms, strict=True)
            ],
            np.int64,
        )
        vectors, clusters = table.vectors[rows], table.clusters[rows]
        if len(unlisted := np.flatnonzero(rows < 0)):
            features = spelling_ids([forms[index] for index in unlisted.tolist()])
            guessed = table.spelling[features].sum(axis=1)
            vectors[unlisted], clusters[unlisted] = guessed, nearest(guessed, self.centroids)
        return vectors, clusters

    def to_bundle(self) -> Bundle:
        bundle: Bundle = {"languages": list(self.tables), "centroids": self.centroids}
        for language, table in self.tables.items():
            halved = {name: getattr(table, name).astype("f2") for name in ("vectors", "spelling")}
            bundle |= nest(language, vars(table) | halved)
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Lexicon":
        tables = {}
        for language in bundle["languages"]:
            stored = unnest(language, bundle)
            widened = {name: stored[name].astype("f4") for name in ("vectors", "spelling")}
            tables[language] = WordTable(**stored | widened)
        return cls(tables, bundle["centroids"])


def nearest(vectors: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    # `@` would wake BLAS's threads, which then spin on the cores that the parser needs.
    products = np.einsum("wd,cd->wc", vectors, centroids)
    return (products - (centroids**2).sum(axis=1) / 2).argmax(axis=1)
