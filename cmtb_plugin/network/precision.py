"""bfloat16 on the CPU, which AllenNLP's `use_amp` offers for CUDA only."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from cmtb_plugin.errors import check_choice

PRECISIONS = ("auto", "float32", "bfloat16")


class Precision:
    """With "auto", bfloat16 is used where the CPU has instructions for it; emulating it is slow."""

    def __init__(self, name: str) -> None:
        check_choice("precision", name, PRECISIONS)
        self._name = name
        self._cpu_has_it = torch.cpu._is_avx512_bf16_supported()

    def autocast(self, device: torch.device) -> AbstractContextManager[Any]:
        is_native = device.type == "cpu" and self._cpu_has_it
        if self._name == "bfloat16" or (self._name == "auto" and is_native):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()
