"""Users' mistakes as one message under `allennlp`, which would print a traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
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
        arguments_of_init = infer_method_params(cast(Any, cls), cls.__init__)
        keys = [key for key in arguments_of_init if key not in _NOT_KEYS]
        with plain_errors():
            for key in params if isinstance(params, Params) else ():
                check_choice(f"{cls.__name__} key", key, ["type", *keys])
            return super().from_params(params, *arguments, **extras)  # type: ignore[misc]


def config_error(error: BaseException) -> CmtbError | None:
    """What to tell the user if jsonnet raised `error`. Its message has the file and the line."""
    kind, _, message = str(error).partition(": ")
    if kind not in ("RUNTIME ERROR", "STATIC ERROR"):
        return None
    message = "\n".join(" ".join(line.split()) for line in message.strip().splitlines())
    if message.startswith("function has no parameter"):
        signature = LIBRARY.read_text("utf-8").partition("config(")[2].partition(")::")[0]
        names = re.findall(r"^ +(\w+)", signature, re.MULTILINE)
        message += f"\nThe choices for cmtb.config are: {', '.join(names)}."
    return CmtbError(message)
