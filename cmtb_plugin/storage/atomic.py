"""Writes that leave either the old file or the whole new one."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from cmtb_plugin.storage.streams import (
    descriptor_of,
    naming_write_errors,
    open_stream,
    standard_output,
)

PathLike = str | Path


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
    final = Path(os.path.realpath(path))
    partial = final.with_name(f".partial-{uuid.uuid4().hex[:12]}{final.suffix}")
    with naming_write_errors(path):
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            # Windows syncs only a file that is open for writing.
            with partial.open("r+b") as written:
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
        with standard_output() as stream:
            yield stream
    elif (descriptor := descriptor_of(path)) is not None:
        with open_stream(descriptor, path) as stream:
            yield stream
    else:
        with (
            atomic_path(path) as partial,
            xopen(partial, "wt", encoding="utf-8", newline="\n", threads=0) as file,
        ):
            yield file
