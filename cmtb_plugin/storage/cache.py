"""Results of costly steps, kept under a key made of their inputs' content and their settings."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.bundle import Bundle, load_bundle, save_bundle

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("CMTB_CACHE") or user_cache_path("cmtb")).expanduser()


def fingerprint(values: Iterable[object]) -> str:
    """A hash of values that JSON can hold."""
    digest = hashlib.sha256()
    for value in values:
        digest.update(json.dumps(value).encode() + b"\n")
    return digest.hexdigest()[:32]


def file_fingerprint(path: PathLike) -> str:
    """A hash of a file's content, or of all files in a folder."""
    path = Path(path)
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    digest = hashlib.sha256()
    try:
        for file in files:
            with file.open("rb") as content:
                while chunk := content.read(1 << 20):
                    digest.update(chunk)
    except OSError as error:
        raise CmtbError(f"cannot read {path}: {error.strerror}.") from error
    return digest.hexdigest()[:32]


def entry_path(step: str, version: int, key: Iterable[object]) -> Path:
    """Where a step keeps its result. Raise `version` whenever the step's results change."""
    return cache_folder() / step / f"{fingerprint([version, *key])}.npz"


@contextmanager
def locked(entry: Path) -> Iterator[None]:
    lock = FileLock(f"{entry}.lock")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise CmtbError(
            f"cannot use the cache at {entry.parent}: {error.strerror}.\n"
            "Set CMTB_CACHE to a folder that you can write to."
        ) from error
    try:
        yield
    finally:
        lock.release()


def cached(step: str, version: int, key: Iterable[object], build: Callable[[], Bundle]) -> Bundle:
    """The stored result of `build`, which runs once however many processes ask for it."""
    entry = entry_path(step, version, key)
    with locked(entry):
        if entry.exists():
            try:
                return load_bundle(entry, step, version)
            except CmtbError:
                logger.warning("The cache entry %s is damaged and is built again.", entry)
        bundle = build()
        save_bundle(entry, step, version, bundle)
        return bundle
