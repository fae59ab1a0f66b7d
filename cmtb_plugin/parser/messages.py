"""Users' mistakes as one message under `allennlp`, which would print a traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.from_params import infer_method_params

from cmtb_plugin.corpus.starter import LIBRARY
from cmtb_plugin.errors import CmtbError, check_choice

_NOT_KEYS = ("self", "vocab", "kwargs", "serialization_dir", "ddp_accelerator")


class _Stop(CmtbError, SystemExit):
    """Python prints the `code` of a SystemExit and no traceback, whichever hook is installed."""


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except _Stop:
        raise
    except (CmtbError, ConfigurationError) as error:
        stop = _Stop(str(error))
        stop.code = stop.report()
        raise stop from error


class CheckedKeys:
    """A mix-in that names the choices when a config has an unknown key."""

    @classmethod
    def from_params(cls, params: Params, *arguments: Any, **extras: Any) -> Any:
        with plain_errors():
            for key in params if isinstance(params, Params) else ():
                check_choice(f"{cls.__name__} key", key, ["type", *cls.config_keys()])
            params = cls.as_arguments(params)
            return super().from_params(params, *arguments, **extras)  # type: ignore[misc]

    @classmethod
    def config_keys(cls) -> list[str]:
        arguments = infer_method_params(cast(Any, cls), cls.__init__)
        return [key for key in arguments if key not in _NOT_KEYS]

    @classmethod
    def as_arguments(cls, params: Params) -> Params:
        """For a class whose keys are not just the arguments of its `__init__`."""
        return params


def config_error(error: BaseException) -> CmtbError | None:
    """What to tell the user if jsonnet raised `error`. Its message has the file and the line."""
    kind, _, message = str(error).partition(": ")
    if kind not in ("RUNTIME ERROR", "STATIC ERROR"):
        return None
    message = "\n".join(" ".join(line.split()) for line in message.strip().splitlines())
    if message.startswith("function has no parameter") and (recipe := _called_at(message)):
        message += f"\nThe choices for cmtb.{recipe} are: {', '.join(_recipes()[recipe])}."
    return CmtbError(message)


def _recipes() -> dict[str, list[str]]:
    """The library's functions, with the names of their arguments."""
    code = re.sub(r"//.*", "", LIBRARY.read_text("utf-8"))
    found = re.findall(r"^  (\w+)\((.*?)\)::", code, re.MULTILINE | re.DOTALL)
    return {name: re.findall(r"(?:^|,)\s*(\w+)(?=[=,]|\s*$)", own) for name, own in found}


def _called_at(message: str) -> str | None:
    """The recipe at the first place that jsonnet names, as FILE:2:1-26 or FILE:(2:1)-(5:2)."""
    place = re.search(r"\n(.+?):\(?(\d+):(\d+)", message)
    if not (place and Path(place[1]).is_file()):
        return None
    line = Path(place[1]).read_bytes().splitlines()[int(place[2]) - 1][int(place[3]) - 1 :]
    called = re.findall(r"\.(\w+)\s*\(", line.decode(errors="replace"))
    return next((name for name in called if name in _recipes()), None)
