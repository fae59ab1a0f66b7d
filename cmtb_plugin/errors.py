"""The error that users are meant to read."""

import errno
import importlib
from collections.abc import Iterable
from types import ModuleType

# How Python's threads, the system's loader and PyTorch say it, without raising MemoryError.
_OUT_OF_MEMORY = (
    "can't start new thread",
    "failed to map segment",
    "allocate memory",
    "out of memory",
)


class CmtbError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the cure."""

    def report(self) -> str:
        return "error: " + str(self).replace("\n", "\n       ")


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    from_library = isinstance(error, RuntimeError | ImportError | OSError)
    return from_library and any(sign in str(error) for sign in _OUT_OF_MEMORY)


def explained(error: BaseException) -> CmtbError | None:
    """None for a fault of the program itself, whose traceback is wanted."""
    if isinstance(error, CmtbError):
        return error
    if is_out_of_memory(error):
        return CmtbError("out of memory.\nFree some memory, or give less text at a time.")
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return CmtbError(f"{place}{error.strerror}.")
    return None


def check_choice(kind: str, found: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if found not in choices:
        raise CmtbError(f"unknown {kind} {found!r}.\nThe choices are: {', '.join(choices)}.")


def check_range(name: str, value: float, lowest: float, highest: float | None = None) -> None:
    if not (lowest <= value and (highest is None or value <= highest)):
        allowed = f"{lowest:g} or more" if highest is None else f"from {lowest:g} to {highest:g}"
        raise CmtbError(f"{name} is {value:.15g}, but must be {allowed}.")


def import_optional(module: str, cure: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise CmtbError(f"this needs {error.name}, which is not installed.\n{cure}") from error
