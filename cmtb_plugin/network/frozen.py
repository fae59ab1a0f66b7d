"""The layers of an encoder that are not tuned. Each window passes through them once."""

import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from cmtb_plugin.network import unpadded
from cmtb_plugin.network.kept_states import KeptStates
from cmtb_plugin.network.tensors import bytes_of
from cmtb_plugin.parsing.encoder_inputs import EncoderInputs
from cmtb_plugin.pretrained.graph import Graph

_PIECES_IN_A_TYPICAL_WINDOW = 24
_PIECES_AT_A_TIME = 256
"""In 8 bits: so few that a layer's results are still in the CPU's cache for the next one."""
_MOST_PIECES = 1_000_000
"""That are remembered, the latest ones. With LaBSE they take 1.5 GB."""

_latest: dict[tuple[str, bool], "FrozenLayers"] = {}


class FrozenLayers:
    """With `int8`, an encoder that is frozen whole runs on the CPU as an exported one does."""

    def __init__(
        self, network: Any, depth: int, reader: EncoderInputs, int8: bool, digest: str
    ) -> None:
        self._network, self._layers = network, network.encoder.layer[:depth]
        self._reader = reader
        self._int8 = int8 and network.device.type == "cpu" and depth == len(network.encoder.layer)
        self._states: dict[bytes, torch.Tensor] = {}
        self._room = _MOST_PIECES
        self._kept = None
        if KeptStates.are_wanted():
            self._kept = KeptStates([digest, self._int8], network.config.hidden_size)

    @classmethod
    def of(cls, network: Any, depth: int, reader: EncoderInputs, int8: bool) -> "FrozenLayers":
        """Networks with the same frozen weights, as a teacher and its student have, share one."""
        digest = hashlib.sha256(str(network.device).encode())
        for module in (network.embeddings, network.encoder.layer[:depth]):
            for weight in module.parameters():
                digest.update(bytes_of(weight.detach().flatten()[::101]))
        key = digest.hexdigest(), int8
        if key not in _latest:
            _latest.clear()
            _latest[key] = cls(network, depth, reader, int8, key[0])
        return _latest[key]

    def __deepcopy__(self, memo: object) -> "FrozenLayers":
        """The copy of a model has the same frozen weights."""
        return self

    def __call__(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        """(all pieces, dimensions)"""
        keys = [row.tobytes()[: 8 * (row >= 0).sum()] for row in pieces.cpu().numpy()]
        new = {key: row for row, key in enumerate(keys) if key not in self._states}
        kept = self._kept.find(new) if self._kept else {}
        found = {key: torch.from_numpy(states) for key, states in kept.items()}
        if rows := [row for key, row in new.items() if key not in kept]:
            for part in self._parts(sorted(rows, key=lambda row: -len(keys[row])), is_piece):
                lengths = is_piece[part].sum(dim=1).tolist()
                states = self._encode(pieces[part, : lengths[0]], is_piece[part, : lengths[0]])
                found |= zip((keys[row] for row in part), states.split(lengths), strict=True)
            if self._kept:
                self._kept.add({keys[row]: found[keys[row]].numpy() for row in rows})
        self._states |= found
        with torch.autocast("cpu", enabled=False):  # Under bfloat16 it refuses to join float16.
            states = torch.cat([self._states[key] for key in keys])
        self._room -= sum(map(len, found.values()))
        while self._room < 0:
            self._room += len(self._states.pop(next(iter(self._states))))
        return states.to(pieces.device).float()

    def _parts(self, rows: list[int], is_piece: torch.Tensor) -> Iterator[list[int]]:
        """Of windows that come longest first."""
        while rows:
            fitting = max(_PIECES_AT_A_TIME // int(is_piece[rows[0]].sum()), 1)
            count = fitting if self._graph else len(rows)
            yield rows[:count]
            rows = rows[count:]

    @torch.no_grad()
    def _encode(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        if self._graph:
            embedded = self._network.get_input_embeddings()(pieces[is_piece]).float()
            arrays = {"embedded": embedded.numpy(), "is_piece": is_piece.contiguous().numpy()}
            return torch.from_numpy(self._graph(arrays)["encoded"]).half()
        states = unpadded.embedded(self._network, pieces, is_piece)
        return unpadded.through(self._layers, states, is_piece).half().cpu()

    @functools.cached_property
    def _graph(self) -> Graph | None:
        if not self._int8:
            return None
        from cmtb_plugin.network.int8_encoder import int8_encoder, runs_in_int8

        if not runs_in_int8(self._network.config):
            return None
        with torch.autocast("cpu", enabled=False):
            return Graph(int8_encoder(self._network, typical_pieces(self._network, self._reader)))


def typical_pieces(network: Any, reader: EncoderInputs) -> torch.Tensor:
    """(windows, pieces) of text in many languages, by which the usual size of states is found."""
    words = Path(__file__).with_name("typical_text.txt").read_text("utf-8").split()
    pieces = [piece for word in words for piece in reader.splitter.pieces(word)]
    size, (before, after) = min(_PIECES_IN_A_TYPICAL_WINDOW, reader.window), reader.marks
    starts = range(0, len(pieces) - size + 1, size)
    windows = [[*before, *pieces[start : start + size], *after] for start in starts]
    return torch.tensor(windows, device=network.device)
