"""The error that users are meant to read."""

import importlib
from collections.abc import Iterable
from types import ModuleType


class CmtbError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the cure."""

    def report(self) -> str:
        return "error: " + str(self).replace("\n", "\n       ")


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
