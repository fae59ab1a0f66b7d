"""Writes that leave either the old file or the whole new one."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cmtb_plugin.errors import CmtbError

PathLike = str | Path


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if the block ends without an error."""
    if os.path.exists(path) and not os.path.isfile(path):
        # Devices and pipes cannot be replaced, only written to.
        with _naming_write_errors(path):
            yield Path(path)
        return
    final = Path(os.path.realpath(path))
    partial = final.with_name(f".partial-{uuid.uuid4().hex[:12]}{final.suffix}")
    with _naming_write_errors(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            if final.exists():
                shutil.copymode(final, partial)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def text_output(path: PathLike | None) -> Iterator[TextIO]:
    """A UTF-8 file, compressed if its name says so; standard output for None or "-"."""
    if path is None or path == "-":
        with _naming_write_errors("standard output"):
            yield sys.stdout
            sys.stdout.flush()
        return
    with (
        atomic_path(path) as partial,
        xopen(partial, "wt", encoding="utf-8", newline="\n", threads=0) as file,
    ):
        yield file


@contextmanager
def _naming_write_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CmtbError(f"cannot write {path}: {error.strerror or error}.") from error
