"""The layers of an encoder that are not tuned. Each window passes through them once."""

import functools
import hashlib
from typing import Any

import numpy as np
import torch

from cmtb_plugin.network import unpadded
from cmtb_plugin.network.tensors import bytes_of
from cmtb_plugin.parsing.encoder_inputs import EncoderInputs
from cmtb_plugin.pretrained.graph import Graph

_SAMPLE_SHAPE = 32, 24
_MOST_PIECES = 1_000_000
"""That are remembered, the latest ones. With XLM-R they take 1.5 GB."""

_latest: dict[tuple[str, bool], "FrozenLayers"] = {}


class FrozenLayers:
    """With `int8`, an encoder that is frozen whole runs on the CPU as an exported one does."""

    def __init__(self, network: Any, depth: int, reader: EncoderInputs, int8: bool) -> None:
        self._network, self._layers = network, network.encoder.layer[:depth]
        self._reader, self.asked_for_int8 = reader, int8
        self._int8 = int8 and network.device.type == "cpu" and depth == len(network.encoder.layer)
        self._states: dict[bytes, torch.Tensor] = {}
        self._room = _MOST_PIECES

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
            _latest[key] = cls(network, depth, reader, int8)
        return _latest[key]

    def __call__(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        """(all pieces, dimensions)"""
        keys = [row.tobytes()[: 8 * (row >= 0).sum()] for row in pieces.cpu().numpy()]
        new = list({key: row for row, key in enumerate(keys) if key not in self._states}.values())
        found = {}
        if new:
            lengths = is_piece[new].sum(dim=1).tolist()
            states = self._encode(pieces[new, : max(lengths)], is_piece[new, : max(lengths)])
            found = dict(zip((keys[row] for row in new), states.split(lengths), strict=True))
        self._states |= found
        with torch.autocast("cpu", enabled=False):  # Under bfloat16 it refuses to join float16.
            states = torch.cat([self._states[key] for key in keys])
        self._room -= sum(map(len, found.values()))
        while self._room < 0:
            self._room += len(self._states.pop(next(iter(self._states))))
        return states.to(pieces.device).float()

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
    """(windows, pieces), drawn by Zipf's law, by which the usual size of states is found."""
    count = network.get_input_embeddings().num_embeddings
    drawn = count ** np.random.default_rng(0).random(_SAMPLE_SHAPE)[:, : reader.window]
    before, after = reader.marks
    return torch.tensor([[*before, *window, *after] for window in drawn.astype(np.int64).tolist()])
