"""The tables of a tree model besides translation: orders, nodes' choices, clones and jumps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.trees.forest import Forest
from cmtb_plugin.alignment.trees.head_model import estimate_jumps, initial_jumps
from cmtb_plugin.alignment.trees.orders import OrderModel, OrderTable
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

_TINY = 1e-30


class TreeValues(NamedTuple):
    """Weights or expected counts for the source trees of a block."""

    order: np.ndarray
    """Of each group, 2^k × k."""
    choices: np.ndarray
    """(nodes, outcomes)"""
    clone: np.ndarray
    """Of each node: that a clone is a copy of it."""


class TreeTables:
    def __init__(
        self, labels: Sequence[str], initial_choices: list[list[float]], smoothing: float
    ) -> None:
        # The last label stands for all that training has not seen.
        count = len(labels) + 1
        self._ids = {label: index for index, label in enumerate(labels)}
        self._smoothing = smoothing
        self._cuts = np.cumsum([len(distribution) for distribution in initial_choices])[:-1]
        self.order = OrderModel(count, smoothing)
        self.choices = np.tile(np.concatenate(initial_choices), (count, count, 1))
        self.makeclone = np.ones(count)
        self.jumps = initial_jumps(count)

    def label_id(self, label: str) -> int:
        return self._ids.get(label, len(self._ids))

    def weights(self, forest: Forest, order_weights: np.ndarray) -> TreeValues:
        makeclone = self.makeclone[forest.labels]
        return TreeValues(
            order_weights,
            self.choices[forest.labels, forest.parent_labels],
            makeclone / _sum_within_trees(forest, makeclone),
        )

    def estimate(self, counts: "TreeCounts") -> None:
        self.order.estimate(counts.orders, counts.order)
        self.jumps = estimate_jumps(counts.jumps)
        self.choices = np.concatenate(
            [self._backed_off(part) for part in np.split(counts.choices, self._cuts, axis=2)],
            axis=2,
        )
        if counts.clones.any():
            # P_makeclone is normalised within each tree, so its M-step has no closed form. This
            # step of minorise-maximise (Hunter 2004) never lowers the likelihood.
            mean = counts.clones.sum() / counts.clone_offers.sum()
            smoothing = max(self._smoothing, _TINY)
            makeclone = (counts.clones + smoothing * mean) / (counts.clone_offers + smoothing)
            self.makeclone = np.maximum(makeclone / mean, _TINY)

    def state(self) -> Bundle:
        own = {"labels": list(self._ids), "choices": self.choices, "makeclone": self.makeclone}
        return own | {"jumps": self.jumps} | nest("order", self.order.state())

    def restore(self, state: Bundle) -> None:
        self.choices, self.makeclone = state["choices"], state["makeclone"]
        self.jumps = state.get("jumps", self.jumps)  # Format 1 has no head model.
        self.order.restore(unnest("order", state))

    def _backed_off(self, counts: np.ndarray) -> np.ndarray:
        """P(outcome | label, parent's label), drawn towards P(outcome | label) and P(outcome)."""
        probabilities = np.ones(counts.shape[2]) / counts.shape[2]
        levels = (counts.sum(axis=(0, 1)), counts.sum(axis=1, keepdims=True), counts)
        for level, smoothing in zip(levels, (1e-3, 1, 1), strict=True):
            smoothed = level + max(smoothing * self._smoothing, _TINY) * probabilities
            probabilities = smoothed / smoothed.sum(axis=-1, keepdims=True)
        return probabilities


class TreeCounts:
    def __init__(self, tables: TreeTables, orders: OrderTable) -> None:
        self._makeclone = tables.makeclone
        self.orders = orders
        self.order = np.zeros(orders.size)
        self.choices = np.zeros_like(tables.choices)
        self.clones = np.zeros_like(tables.makeclone)
        self.clone_offers = np.zeros_like(tables.makeclone)
        self.jumps = np.zeros((2, *tables.jumps.shape))

    def add(self, forest: Forest, order_places: np.ndarray, expected: TreeValues) -> None:
        np.add.at(self.order, order_places, expected.order)
        np.add.at(self.choices, (forest.labels, forest.parent_labels), expected.choices)
        np.add.at(self.clones, forest.labels, expected.clone)
        clones_in_tree = _sum_within_trees(forest, expected.clone)
        weight_of_tree = _sum_within_trees(forest, self._makeclone[forest.labels])
        np.add.at(self.clone_offers, forest.labels, clones_in_tree / weight_of_tree)


def _sum_within_trees(forest: Forest, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of its tree's values."""
    sums = np.add.reduceat(values, forest.node_starts[:-1])
    return np.repeat(sums, np.diff(forest.node_starts))
