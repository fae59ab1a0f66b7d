"""Outputs that are open already, such as standard output: each write is whole, or an error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from cmtb_plugin.errors import CmtbError

ESCAPE = "backslashreplace"
"""For the name of a file, which need not be UTF-8."""

_MOST_LINKS = 40
"""Linux follows no more, which ends a cycle."""


@contextmanager
def naming_write_errors(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CmtbError(f"cannot write {name}: {error.strerror or error}.") from error


def descriptor_of(path: str | Path) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    path, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not os.path.islink(path):
            break
        path = path.parent / path.readlink()
    return None


def open_stream(descriptor: int, name: object, line_buffering: bool = False) -> io.TextIOWrapper:
    """Writes from where the stream stands, and leaves it open."""
    if sys.stdout is not None:
        sys.stdout.flush()
    # The buffer writes the rest after a short write. Under PYTHONUNBUFFERED, sys.stdout does not.
    buffer = io.BufferedWriter(_Descriptor(descriptor, name))
    return io.TextIOWrapper(buffer, "utf-8", ESCAPE, newline="\n", line_buffering=line_buffering)


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """As UTF-8, unless the program has put a stream of its own in the place of `sys.stdout`."""
    if sys.stdout is not sys.__stdout__:
        yield sys.stdout
        sys.stdout.flush()
        return
    own = sys.__stdout__
    descriptor = -1 if own is None else own.fileno()
    prompt = own is not None and bool(own.line_buffering or own.write_through)
    with open_stream(descriptor, "standard output", line_buffering=prompt) as stream:
        yield stream


class _Descriptor(io.RawIOBase):
    def __init__(self, descriptor: int, name: object) -> None:
        self._descriptor, self.name = descriptor, str(name)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, content: Any) -> int:
        with naming_write_errors(self.name):
            return os.write(self._descriptor, content)
