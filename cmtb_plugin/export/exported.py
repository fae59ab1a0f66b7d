"""The engine that runs an exported model, without PyTorch."""

import logging
import math
from collections.abc import Iterator, Sequence

import numpy as np

from cmtb_plugin.catalogue.scripts import count_scripts
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.model_file import ModelFile, unusable
from cmtb_plugin.export.piece_table import PieceTable
from cmtb_plugin.parsing.batch import Arrays, Batch
from cmtb_plugin.parsing.encoder_inputs import EncoderInputs
from cmtb_plugin.parsing.engine import NO_TAG, Scores, arc_ends
from cmtb_plugin.parsing.word_inputs import word_inputs
from cmtb_plugin.pretrained.graph import Graph
from cmtb_plugin.pretrained.pieces import PADDING
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_PIECES_AT_A_TIME, _ARCS_AT_A_TIME = 256, 96
"""So few that a layer's results are still in the CPU's cache when the next one reads them."""


class ExportedModel:
    def __init__(self, path: PathLike) -> None:
        stored = ModelFile.load(path)
        self.language, self.inventory, self.card = stored.language, stored.inventory, stored.card
        self._path, self._lexicon, self._pieces = path, stored.lexicon, stored.pieces
        self._scripts = stored.scripts
        try:
            self._reader = EncoderInputs.from_json(stored.reader) if stored.reader else None
            self._graphs = {
                name: Graph(stored.graphs.pop(name), short_steps=name != "encode")
                for name in list(stored.graphs)
            }
        except (CmtbError, TypeError) as error:
            raise unusable(path, error) from error

    def score(self, batch: Batch) -> Scores:
        graphs, given = self._graphs, self.inventory.given_tags(batch)
        arrays = {"is_word": batch.is_word, "given_tags": given}
        arrays |= graphs["embed"](self._inputs(batch))
        spare_tagger = "read_tagged" in graphs and not (given == NO_TAG).any()
        arrays |= graphs["read_tagged" if spare_tagger else "read"](arrays)

        def labels(heads: np.ndarray, words: np.ndarray | None = None) -> np.ndarray:
            words = np.arange(len(heads)) if words is None else words
            ends = arrays["states"][arc_ends(batch.is_word, heads, words)]
            parts = np.split(ends, range(_ARCS_AT_A_TIME, len(ends), _ARCS_AT_A_TIME))
            return np.concatenate(list(map(self._labels, parts)))

        return Scores(arrays["arcs"], labels, arrays.get("tags"), arrays.get("features"))

    def _labels(self, ends: np.ndarray) -> np.ndarray:
        # In format 1 the graph takes sentences. Each arc is one, with its head for the root.
        alone = {"is_word": np.ones((len(ends), 1), bool), "heads": np.zeros(len(ends), np.int64)}
        return self._graphs["label"]({"states": ends, **alone})["labels"]

    def _inputs(self, batch: Batch) -> Arrays:
        if self._reader is None or self._pieces is None:
            return word_inputs(batch, self._lexicon)
        self._warn_of_other_scripts(batch)
        inputs = self._reader.inputs(batch)
        encoded = encode(self._graphs["encode"], self._pieces, inputs["pieces"])
        places = inputs["places"][inputs["pieces"] != PADDING]
        return inputs | {"pooled": word_means(encoded, places, batch.is_word.shape)}

    def _warn_of_other_scripts(self, batch: Batch) -> None:
        if self._scripts is None:
            return
        counts = count_scripts("".join(batch.column("words")))
        for script, count in counts.most_common(1):
            if script not in (self._scripts or ()) and count > counts.total() / 2:
                logger.warning(
                    "%s is cut to text in %s, and parses text in %s less well. "
                    "`cmtb export --script` chooses the scripts.",
                    self._path, " and ".join(self._scripts or ()), script,
                )  # fmt: skip
                self._scripts = None


def encode(encoder: Graph, table: PieceTable, pieces: np.ndarray) -> np.ndarray:
    """(all pieces, dimensions), from (windows, pieces)."""
    is_piece = pieces != PADDING
    lengths = is_piece.sum(axis=1)
    states: dict[int, np.ndarray] = {}
    for rows in _windows_of_like_length(lengths):
        embedded = table.look_up(pieces[rows][is_piece[rows]])
        found = encoder({"embedded": embedded, "is_piece": is_piece[rows, : lengths[rows[0]]]})
        by_window = np.split(found["encoded"], lengths[rows].cumsum()[:-1])
        states.update(zip(rows, by_window, strict=True))
    return np.concatenate([states[row] for row in range(len(pieces))])


def word_means(states: np.ndarray, places: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """(sentences, words, dimensions), from each piece's state and its word's place."""
    order = places.argsort(kind="stable")
    found, starts, counts = np.unique(places[order], return_index=True, return_counts=True)
    # Place 0 is that of the marks at the windows' ends.
    starts, counts, found = (x[found > 0] for x in (starts, counts, found))
    sums = states[order[starts]]
    for nth in range(1, counts.max()):
        longer = np.flatnonzero(counts > nth)
        sums[longer] += states[order[starts[longer] + nth]]
    means = np.zeros((math.prod(shape), states.shape[1]), np.float32)
    means[found - 1] = sums / counts[:, None].astype(np.float32)
    return means.reshape(*shape, -1)


def _windows_of_like_length(lengths: np.ndarray) -> Iterator[list[int]]:
    waiting = np.argsort(-lengths, kind="stable").tolist()
    while waiting:
        count = max(_PIECES_AT_A_TIME // lengths[waiting[0]], 1)
        yield waiting[:count]
        del waiting[:count]
