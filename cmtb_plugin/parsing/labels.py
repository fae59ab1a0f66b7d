"""The labels that a model writes, and their scores."""

from collections.abc import Iterable

import numpy as np

from cmtb_plugin.corpus.sentence import universal_label
from cmtb_plugin.parsing.engine import IMPOSSIBLE, Engine, Scores


class Labels:
    """A subtype that the card calls unused gives its probability to its universal label."""

    def __init__(self, engine: Engine) -> None:
        inventory, unused = engine.inventory, set(engine.card.unused_labels)
        written = [universal_label(name) if name in unused else name for name in inventory.labels]
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys(written))}
        self.names = list(self.numbers)
        columns = np.array([self.numbers[name] for name in written])
        self._order = columns.argsort(kind="stable")
        self._starts = np.searchsorted(columns[self._order], np.arange(len(self.names)))
        # Row 0 is for the root, and row 1 for other words.
        seen = set(inventory.root_labels), set(inventory.inner_labels)
        self._penalties = np.array(
            [[IMPOSSIBLE * (name not in names) for name in inventory.labels] for names in seen],
            np.float32,
        )

    def nearest(self, labels: Iterable[str]) -> np.ndarray:
        """The number of each label, or else of its universal label, or else -1."""
        find = self.numbers.get
        return np.array([find(label, find(universal_label(label), -1)) for label in labels])

    def scores(
        self, scores: Scores, heads: np.ndarray, words: np.ndarray | None = None
    ) -> np.ndarray:
        """(arcs, names), for the arcs from these heads to these words, or else to all."""
        found = scores.labels(heads, words) + self._penalties[np.minimum(heads, 1)]
        if len(self.names) == len(self._order):
            return found
        return np.logaddexp.reduceat(found[:, self._order], self._starts, axis=1)
