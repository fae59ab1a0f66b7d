"""Plain values to tensors and back."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch


def on(device: torch.device, arrays: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def as_byte_tensor(content: bytes) -> torch.Tensor:
    """How a module saves what is no weight, since a tensor passes `weights_only` loading."""
    return torch.from_numpy(np.frombuffer(content, np.uint8).copy())


def bytes_of(tensor: torch.Tensor) -> bytes:
    return tensor.cpu().numpy().tobytes()


def as_json_tensor(value: Any) -> torch.Tensor:
    return as_byte_tensor(json.dumps(value).encode())


class Placed(torch.nn.Module):
    """A module that knows its device, even while it has no weights."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("_on_device", torch.zeros(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.get_buffer("_on_device").device


class Stored(torch.nn.Module):
    """A JSON value that is saved and loaded with the weights."""

    def __init__(self, value: Any) -> None:
        super().__init__()
        self.value = value

    def get_extra_state(self) -> torch.Tensor:
        return as_json_tensor(self.value)

    def set_extra_state(self, state: torch.Tensor) -> None:
        self.value = json.loads(bytes_of(state))
