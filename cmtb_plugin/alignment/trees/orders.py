"""The reordering model: the table of orders, backed off to preferences between pairs.

An order of k children is chosen one child at a time, so its weights form a 2^k × k array:
P(next child | the set of those placed, the children's labels). Up to three children that is
exactly Gildea's table P(order | labels); beyond, it forgets only how the placed ones stand among
themselves. It keeps the dynamic programme at 2^k states in place of k! orders.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from cmtb_plugin.storage.bundle import Bundle

Labels = tuple[int, ...]

_INITIAL_KEPT_SHARE = 0.85
_PAIR_SMOOTHING = 5.0


class OrderTable:
    """Gives each sequence of labels a place in one flat array of weights or counts."""

    def __init__(self) -> None:
        self.starts: dict[Labels, int] = {}
        self.size = 0

    def add(self, groups: Sequence[Labels]) -> np.ndarray:
        """The places of the groups' weights, one group after another."""
        for labels in groups:
            if labels not in self.starts:
                self.starts[labels] = self.size
                self.size += _size(labels)
        starts = np.array([self.starts[labels] for labels in groups])
        sizes = np.array([_size(labels) for labels in groups])
        offsets = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        return (offsets + np.arange(len(offsets))).astype(np.int32)

    def by_fan_out(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each k, the labels (groups, k) and their places (groups, 2^k, k)."""
        groups = defaultdict(list)
        for labels in self.starts:
            groups[len(labels)].append(labels)
        for k, members in groups.items():
            starts = np.array([self.starts[labels] for labels in members])
            yield np.array(members), starts[:, None, None] + np.arange(k << k).reshape(-1, k)


class OrderModel:
    def __init__(self, label_count: int, smoothing: float) -> None:
        self._smoothing = smoothing
        self._table = OrderTable()
        self._counts = np.zeros(0, np.float32)
        # (earlier child's label, later child's label) -> the share of cases that keep this order
        self._kept = np.full((label_count, label_count), _INITIAL_KEPT_SHARE)

    def weights(self, table: OrderTable) -> np.ndarray:
        counts = self._counts if table is self._table else self._counts_on(table)
        weights = np.zeros(table.size)
        smoothing = max(self._smoothing, 1e-30)
        for labels, places in table.by_fan_out():
            smoothed = counts[places] + smoothing * self._factored(labels)
            weights[places] = smoothed / np.maximum(smoothed.sum(axis=2, keepdims=True), 1e-300)
        return weights

    def estimate(self, table: OrderTable, counts: np.ndarray) -> None:
        self._table, self._counts = table, counts.astype(np.float32)
        kept, swapped = np.zeros_like(self._kept), np.zeros_like(self._kept)
        for labels, places in table.by_fan_out():
            k = labels.shape[1]
            ahead = counts[places].transpose(0, 2, 1) @ _unplaced(k)  # (groups, child, behind it)
            earlier, later = np.triu_indices(k, 1)
            np.add.at(kept, (labels[:, earlier], labels[:, later]), ahead[:, earlier, later])
            np.add.at(swapped, (labels[:, earlier], labels[:, later]), ahead[:, later, earlier])
        overall = (kept.sum() + _INITIAL_KEPT_SHARE) / (kept.sum() + swapped.sum() + 1)
        self._kept = (kept + _PAIR_SMOOTHING * overall) / (kept + swapped + _PAIR_SMOOTHING)

    def state(self) -> Bundle:
        return {"labels": list(self._table.starts), "counts": self._counts, "kept": self._kept}

    def restore(self, state: Bundle) -> None:
        self._table = OrderTable()
        if state["labels"]:
            self._table.add([tuple(labels) for labels in state["labels"]])
        self._counts, self._kept = state["counts"], state["kept"]

    def _counts_on(self, table: OrderTable) -> np.ndarray:
        counts = np.zeros(table.size, np.float32)
        for labels, start in table.starts.items():
            if (own := self._table.starts.get(labels)) is not None:
                counts[start : start + _size(labels)] = self._counts[own : own + _size(labels)]
        return counts

    def _factored(self, labels: np.ndarray) -> np.ndarray:
        """A child comes next as far as it is preferred ahead of each one that is still waiting."""
        k = labels.shape[1]
        kept = self._kept[labels[:, :, None], labels[:, None, :]]
        log_ahead = np.triu(np.log(kept), 1) + np.triu(np.log1p(-kept), 1).transpose(0, 2, 1)
        weights = np.exp(_unplaced(k) @ log_ahead.transpose(0, 2, 1)) * _unplaced(k)
        return weights / np.maximum(weights.sum(axis=2, keepdims=True), 1e-300)


def _size(labels: Labels) -> int:
    return len(labels) << len(labels)


@functools.cache
def _unplaced(k: int) -> np.ndarray:
    """(2^k, k): 1 where a child is not in the set."""
    return 1.0 - ((np.arange(1 << k)[:, None] >> np.arange(k)) & 1)
