"""The device that models run on: the CPU or one of the GPUs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cmtb_plugin.errors import CmtbError, import_optional

_asked_for: ContextVar[str | None] = ContextVar("device", default=None)


@contextmanager
def on_device(name: str | None) -> Iterator[None]:
    """Models loaded inside go to "cpu", "cuda" or "cuda:N". None leaves the choice as it is."""
    token = _asked_for.set(asked_device() if name is None else _checked(name))
    try:
        yield
    finally:
        _asked_for.reset(token)


def asked_device() -> str | None:
    """The device of the innermost `on_device`, or None if the user has named none."""
    return _asked_for.get()


def chosen_device() -> str:
    """The device that was asked for, else the first GPU, else the CPU: "cuda:N" or "cpu"."""
    return asked_device() or ("cuda:0" if _count_gpus() else "cpu")


def gpu_number(device: str) -> int:
    """The N of "cuda:N", and -1 for the CPU, as AllenNLP's `cuda_device` has it."""
    return -1 if device == "cpu" else int(device.partition(":")[2] or 0)


def _checked(name: str) -> str:
    if not re.fullmatch(r"cpu|cuda(:[0-9]+)?", name):
        raise CmtbError(
            f"unknown device {name!r}.\nGive cpu, cuda for the first GPU, or cuda:1 for the second."
        )
    if name == "cpu":
        return name
    number, gpus = gpu_number(name), _count_gpus()
    if number >= gpus:
        present = ["cpu", *(f"cuda:{gpu}" for gpu in range(gpus))]
        raise CmtbError(
            f"the device {name} was asked for, but PyTorch finds {'no such' if gpus else 'no'} GPU."
            f"\nThe choices here are: {', '.join(present)}."
        )
    return f"cuda:{number}"


def _count_gpus() -> int:
    cuda = import_optional("torch", "Run `cmtb setup`.").cuda
    return int(cuda.device_count()) if cuda.is_available() else 0
