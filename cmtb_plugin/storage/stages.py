"""Stages: the long steps of a recipe, each run once and kept in the cache.

A stage declares all that its result depends on, and its key is made of nothing else.
"""

import functools
import json
import logging
import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cmtb_plugin.startup import prepare_command
from cmtb_plugin.storage.cache import entry_path, file_fingerprint, fingerprint, locked
from cmtb_plugin.storage.processes import end_with_parent

_LARGE_FILE = 20_000_000


@dataclass(frozen=True)
class Stage:
    name: str
    """The cache's folder for results of this kind."""
    version: int
    """Of the way in which the result is stored. The code that makes it belongs in `settings`."""
    settings: Any
    """Values that JSON can hold. An earlier stage that this one builds on is here by its key."""
    inputs: Mapping[str, Path]
    """Files or folders, by their roles. Their content counts, and not where they lie."""
    suffix: str
    """Of the result, such as .tar.gz."""

    @functools.cached_property
    def key(self) -> str:
        contents = {role: content_of(path) for role, path in self.inputs.items()}
        return fingerprint([json.dumps([self.version, self.settings, contents], sort_keys=True)])

    @property
    def folder(self) -> Path:
        """Where the stage works. What it leaves there is kept until it has finished."""
        return entry_path(self.name, self.version, [self.key]).with_suffix("")

    @property
    def path(self) -> Path:
        """Where the result is, or will be."""
        return self.folder.with_suffix(self.suffix)

    def run(self, work: Callable[[Path], Path]) -> Path:
        """The result, for which `work` runs once however many processes ask.

        `work` gets the stage's folder, goes on from what an interrupted run has left in it, and
        returns the file that it has made.
        """
        if not self.path.exists():
            with locked(self.path):
                if not self.path.exists():
                    self.folder.mkdir(exist_ok=True)
                    work(self.folder).replace(self.path)
                    shutil.rmtree(self.folder, ignore_errors=True)
        return self.path


def content_of(path: Path) -> str:
    """A hash of a file, or of the names and contents of a folder's files that are not hidden."""
    if path.is_dir():
        names = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
        shown = [name for name in names if not any(part[0] == "." for part in name.parts)]
        return fingerprint((name.as_posix(), content_of(path / name)) for name in shown)
    if path.is_file() and (status := path.stat()).st_size > _LARGE_FILE:
        return _remembered(path.resolve(), status.st_size, status.st_ctime_ns)
    return file_fingerprint(path)


@functools.cache
def _remembered(path: Path, size: int, changed: int) -> str:
    """A recipe names its encoder and its base several times, and each takes seconds to read."""
    return file_fingerprint(path)


def run_module(module: str, arguments: Sequence[str]) -> int:
    """The status of `python -m module`, in a process that ends when this one does."""
    command = [sys.executable, "-m", __name__, str(os.getpid()), module, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    end_with_parent(int(sys.argv.pop(1)))
    prepare_command()
    logging.basicConfig(format="%(message)s")
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
