"""The layers of an encoder that are not tuned. Each window passes through them once."""

import copy
import hashlib
import warnings
from typing import Any

import torch

from cmtb_plugin.network import unpadded
from cmtb_plugin.network.tensors import bytes_of

_MOST_PIECES = 1_000_000
"""That are remembered. With XLM-R they take 1.5 GB."""

_latest: dict[tuple[str, bool], "FrozenLayers"] = {}


class FrozenLayers:
    def __init__(self, network: Any, depth: int, int8: bool) -> None:
        self._network, self._layers, self._int8 = network, network.encoder.layer[:depth], int8
        if int8:
            self._layers = _quantized(self._layers)
        self._states: dict[bytes, torch.Tensor] = {}
        self._room = _MOST_PIECES

    @classmethod
    def of(cls, network: Any, depth: int, int8: bool) -> "FrozenLayers":
        """Networks with the same frozen weights, as a teacher and its student have, share one."""
        digest = hashlib.sha256(str(network.device).encode())
        for module in (network.embeddings, network.encoder.layer[:depth]):
            for weight in module.parameters():
                digest.update(bytes_of(weight.detach().flatten()[::101]))
        int8 = int8 and network.device.type == "cpu" and _has_int8_kernels()
        key = digest.hexdigest(), int8
        if key not in _latest:
            _latest.clear()
            _latest[key] = cls(network, depth, int8)
        return _latest[key]

    def __call__(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        """(all pieces, dimensions)"""
        keys = [row.tobytes()[: 8 * (row >= 0).sum()] for row in pieces.cpu().numpy()]
        new = list({key: row for row, key in enumerate(keys) if key not in self._states}.values())
        found = {}
        # Rounding to 8 bits depends on all that is rounded together, so windows then go alone.
        for rows in ([row] for row in new) if self._int8 else filter(None, [new]):
            lengths = is_piece[rows].sum(dim=1).tolist()
            states = self._encode(pieces[rows, : max(lengths)], is_piece[rows, : max(lengths)])
            found.update(zip((keys[row] for row in rows), states.split(lengths), strict=True))
        states = torch.cat([found[key] if key in found else self._states[key] for key in keys])
        if self._room > 0:
            self._states |= found
            self._room -= sum(map(len, found.values()))
        return states.to(pieces.device).float()

    @torch.no_grad()
    def _encode(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        autocast = torch.is_autocast_cpu_enabled() and not self._int8
        with torch.autocast("cpu", enabled=autocast):
            states = unpadded.embedded(self._network, pieces, is_piece)
            return unpadded.through(self._layers, states, is_piece).half().cpu()


def _has_int8_kernels() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


def _quantized(layers: torch.nn.Module) -> Any:
    with warnings.catch_warnings():
        # Its successor is a package of its own, whose kernels need a compiler.
        warnings.simplefilter("ignore")
        quantization = torch.ao.quantization
        scheme = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
        return quantization.quantize_dynamic(copy.deepcopy(layers), scheme, inplace=True)
