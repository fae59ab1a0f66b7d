"""The device that models run on: the CPU or one of the GPUs."""

import re
import warnings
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
    """The device that was asked for, else the first usable GPU, else the CPU: "cuda:N" or "cpu"."""
    return asked_device() or next((f"cuda:{n}" for n in range(_count_gpus()) if _runs(n)), "cpu")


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
    if not _runs(number):
        raise CmtbError(f"PyTorch has no code for the kind of GPU that {name} is.\nChoose cpu.")
    return f"cuda:{number}"


def _count_gpus() -> int:
    cuda = import_optional("torch", "Run `cmtb setup`.").cuda
    return int(cuda.device_count()) if cuda.is_available() else 0


def _runs(gpu: int) -> bool:
    """Whether PyTorch has kernels for it. It also counts GPUs for which it has none."""
    cuda = import_optional("torch", "Run `cmtb setup`.").cuda
    # Only NVIDIA's have such names.
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(cuda.get_arch_list()))
    if not built:
        return True
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        own = cuda.get_device_capability(gpu)
    # Machine code runs within its generation, and code for a driver to compile in any later one.
    return any(
        (int(major), int(minor)) <= own and (kind == "compute" or int(major) == own[0])
        for kind, major, minor in built
    )
