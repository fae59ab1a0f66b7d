"""Settings as users give them, in configs and flags, checked against a dataclass."""

import dataclasses
import types
import typing
from collections.abc import Mapping
from typing import Any, TypeVar

from cmtb_plugin.errors import CmtbError, check_choice

Configured = TypeVar("Configured")

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def configure(kind: type[Configured], name: str, options: Mapping[str, Any]) -> Configured:
    """Build the dataclass `kind`, naming the choices if a key is unknown."""
    hints = typing.get_type_hints(kind)
    for key, value in options.items():
        check_choice(f"{name} setting", key, _setting_names(kind))
        if not _fits(value, hints[key]):
            raise CmtbError(f"the {name} setting {key} is {value!r}, not {_describe(hints[key])}.")
    # JSON does not tell 1 from 1.0, but compiled kernels and cache keys do.
    floats = {key: float(value) for key, value in options.items() if hints[key] is float}
    return kind(**{**options, **floats})


def settings_of(configured: Any) -> dict[str, Any]:
    return {name: getattr(configured, name) for name in _setting_names(type(configured))}


def _setting_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if field.init]


def _fits(value: object, hint: Any) -> bool:
    if isinstance(hint, types.UnionType):
        return any(_fits(value, option) for option in hint.__args__)
    if typing.get_origin(hint) is Mapping:
        return isinstance(value, Mapping) and all(
            _fits(v, hint.__args__[1]) for v in value.values()
        )
    if typing.get_origin(hint) is not None:
        return isinstance(value, list | tuple) and all(_fits(v, hint.__args__[0]) for v in value)
    if isinstance(value, bool):
        return hint is bool
    return isinstance(value, (int, float) if hint is float else hint)


def _describe(hint: Any) -> str:
    if isinstance(hint, types.UnionType):
        return " or ".join(map(_describe, hint.__args__))
    if typing.get_origin(hint) is Mapping:
        return f"an object with {_describe(hint.__args__[1])} under each key"
    if typing.get_origin(hint) is not None:
        return f"a list with {_describe(hint.__args__[0])} in each place"
    return _TYPE_NAMES.get(hint, "null")
