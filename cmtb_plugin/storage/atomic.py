"""Writes that leave either the old file or the whole new one."""

import itertools
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.streams import (
    ESCAPE,
    descriptor_of,
    naming_write_errors,
    open_stream,
    standard_output,
)

PathLike = str | Path

_watched: dict[Path, tuple[int, ...] | None] = {}
"""The state in which each watched file was last seen."""


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if the block ends without an error."""
    if (descriptor := descriptor_of(path)) is not None:
        # Opening /dev/stdout anew would empty the file that it is redirected to.
        with naming_write_errors(path), tempfile.TemporaryDirectory() as folder:
            yield (partial := Path(folder, "partial"))
            with partial.open("rb") as content, open_stream(descriptor, path) as stream:
                shutil.copyfileobj(content, stream.buffer)
        return
    if os.path.exists(path) and not os.path.isfile(path):
        # Devices and pipes cannot be replaced, only written to.
        with naming_write_errors(path):
            yield Path(path)
        return
    check_writable(path)
    final = Path(os.path.realpath(path))
    partial = final.with_name(f".partial-{uuid.uuid4().hex[:12]}{final.suffix}")
    with naming_write_errors(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            # Windows syncs only a file that is open for writing.
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            if final in _watched and _state_of(final) not in (_watched[final], None):
                beside = partial.replace(_free_name_beside(final))
                raise CmtbError(
                    f"{path} was changed while this command ran, and is left as it is.\n"
                    f"The command's result is in {beside}."
                )
            if final.exists():
                shutil.copymode(final, partial)
            partial.replace(final)
            if final in _watched:
                _watched[final] = _state_of(final)
        finally:
            partial.unlink(missing_ok=True)


def check_writable(path: PathLike) -> None:
    """Replacing a file takes no right to write to it, so its protection is honoured here."""
    final = Path(os.path.realpath(path))
    if final.is_dir():
        raise CmtbError(f"cannot write {path}: it is a folder.\nGive the name of a file.")
    # The system lets root write to any file.
    if final.is_file() and not (final.stat().st_mode & 0o222 and os.access(final, os.W_OK)):
        raise CmtbError(
            f"cannot write {path}: it is write-protected.\n"
            "Give the output another name, or make the file writable."
        )
    if final.is_file() or not os.path.exists(path):
        folder = next(parent for parent in final.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise CmtbError(f"cannot write {path}: {folder} is no folder that you may write to.")


@contextmanager
def watching(path: PathLike) -> Iterator[None]:
    """Within the block, `atomic_path` does not replace what another program saves at `path`."""
    final = Path(os.path.realpath(path))
    _watched[final] = _state_of(final)
    try:
        yield
    finally:
        _watched.pop(final, None)


def _state_of(path: Path) -> tuple[int, ...] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns)


def _free_name_beside(path: Path) -> Path:
    names = (path.with_name(f"new-{number}-{path.name}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


@contextmanager
def text_output(path: PathLike | None) -> Iterator[TextIO]:
    """A UTF-8 file, compressed if its name says so; standard output for None or "-"."""
    if path is None or path == "-":
        with standard_output() as stream:
            yield stream
    elif (descriptor := descriptor_of(path)) is not None:
        with open_stream(descriptor, path) as stream:
            yield stream
    else:
        with (
            atomic_path(path) as partial,
            xopen(partial, "wt", encoding="utf-8", errors=ESCAPE, newline="\n", threads=0) as file,
        ):
            yield file
