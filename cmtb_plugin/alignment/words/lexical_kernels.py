"""The loops of the translation table, each over all its entries or all cells of a block."""

from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.grid import Block, LinkValues
from cmtb_plugin.compiled import kernel


class Level(NamedTuple):
    """Counts for the entries of words, or of stems of one length."""

    linked: np.ndarray
    source_totals: np.ndarray
    target_totals: np.ndarray


@kernel
def gather(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    gathered = np.empty(len(places), values.dtype)
    for index in range(len(places)):
        gathered[index] = values[places[index]]
    return gathered


@kernel
def add_counts(block: Block, expected: LinkValues, counts: LinkValues, negligible: float) -> None:
    for cell in range(len(block.entries)):
        count = expected.linked[cell]
        if count > negligible:
            counts.linked[block.entries[cell], 0] += count
            counts.linked[block.entries[cell], 1] += count * count
    for word in range(len(block.source)):
        counts.source_unlinked[block.source[word]] += expected.source_unlinked[word]
    for word in range(len(block.target)):
        counts.target_unlinked[block.target[word]] += expected.target_unlinked[word]


@kernel
def add_margins(
    linked: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    source_totals: np.ndarray,
    target_totals: np.ndarray,
) -> None:
    for entry in range(len(linked)):
        if linked[entry, 0] > 0:
            source_totals[source[entry]] += linked[entry, 0]
            target_totals[target[entry]] += linked[entry, 0]


@kernel
def sum_rows(linked: np.ndarray, parents: np.ndarray, parent_count: int) -> np.ndarray:
    sums = np.zeros((parent_count, 2))
    for entry in range(len(linked)):
        if linked[entry, 0] > 0:
            sums[parents[entry], 0] += linked[entry, 0]
            sums[parents[entry], 1] += linked[entry, 1]
    return sums


@kernel
def left_out(linked: np.ndarray, share: float) -> np.ndarray:
    """Counts without a `share` of what one occurrence gave, from sums and sums of squares."""
    counts = np.empty(len(linked), np.float32)
    for entry in range(len(linked)):
        count = linked[entry, 0]
        counts[entry] = max(count - share * linked[entry, 1] / count, 0) if count > 0 else 0
    return counts


@kernel
def smoothed_weights(
    level: Level,
    source: np.ndarray,
    target: np.ndarray,
    pseudo_counts: np.ndarray,
    coarser: np.ndarray,
    parents: np.ndarray,
    total: float,
    smoothing: float,
    leave_out: float,
) -> np.ndarray:
    """count × total / (source total × target total), drawn towards the coarser level's weight.

    The rarer word decides how far. Without `parents`, the weight is drawn towards 1.
    """
    source_shares = 1 / (np.maximum(level.source_totals - leave_out, 0) + smoothing)
    target_shares = 1 / (np.maximum(level.target_totals - leave_out, 0) + smoothing)
    weights = np.empty(len(source), np.float32)
    for entry in range(len(source)):
        source_share, target_share = source_shares[source[entry]], target_shares[target[entry]]
        count = level.linked[entry] + (pseudo_counts[entry] if len(pseudo_counts) else 0)
        prior = coarser[parents[entry]] if len(parents) else 1
        trust_in_prior = smoothing * max(source_share, target_share)
        weights[entry] = count * total * source_share * target_share + trust_in_prior * prior
    return weights


@kernel
def merge_rows(
    row_starts: np.ndarray,
    columns: np.ndarray,
    row_parents: np.ndarray,
    column_parents: np.ndarray,
    rows_by_parent: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's parent entry, and the row and column of each of those."""
    parents = np.empty(len(columns), np.uint32)
    parent_rows, parent_columns = np.empty_like(columns), np.empty_like(columns)
    latest = np.full(len(column_parents), -1, np.int64)
    count = first_of_row = 0
    current_row = -1
    for row in rows_by_parent:
        if row_parents[row] != current_row:
            current_row, first_of_row = row_parents[row], count
        for entry in range(row_starts[row], row_starts[row + 1]):
            column = column_parents[columns[entry]]
            if latest[column] < first_of_row:
                latest[column] = count
                parent_rows[count], parent_columns[count] = current_row, column
                count += 1
            parents[entry] = latest[column]
    return parents, parent_rows[:count].copy(), parent_columns[:count].copy()


@kernel
def look_up(
    source: np.ndarray,
    target: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    stored_row_starts: np.ndarray,
    stored_columns: np.ndarray,
    stored_values: np.ndarray,
    column_count: int,
) -> np.ndarray:
    """Each entry's value in a sparse matrix, whose row or column -1 is all zeros."""
    values = np.zeros(len(source), np.float32)
    dense_row = np.zeros(column_count + 1, np.float32)
    start = end = 0
    for entry in range(len(source)):
        if entry == 0 or source[entry] != source[entry - 1]:
            for place in range(start, end):
                dense_row[stored_columns[place]] = 0
            row = rows[source[entry]]
            start, end = stored_row_starts[max(row, 0)], stored_row_starts[row + 1]
            for place in range(start, end):
                dense_row[stored_columns[place]] = stored_values[place]
        values[entry] = dense_row[columns[target[entry]]]
    return values
