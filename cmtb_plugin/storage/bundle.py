"""The container behind every binary format: JSON values and arrays in one `.npz`, no pickle."""

import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, atomic_path
from cmtb_plugin.storage.streams import ESCAPE

Bundle = dict[str, Any]
"""Names to numpy arrays or to values that JSON can hold."""

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, KeyError, ValueError,
    RuntimeError,
)  # fmt: skip
_COUNT_OF_MEMBERS = -12
"""Where a zip file without a comment has these two bytes, counted from its end."""


def write_bundle(file: BinaryIO, kind: str, version: int, bundle: Mapping[str, Any]) -> None:
    arrays: Bundle = {name: item for name, item in bundle.items() if isinstance(item, np.ndarray)}
    values = {name: item for name, item in bundle.items() if name not in arrays}
    header = json.dumps({"kind": kind, "version": version, "values": values}, ensure_ascii=False)
    np.savez(file, header=np.frombuffer(header.encode(errors=ESCAPE), np.uint8), **arrays)


def read_bundle(file: BinaryIO, name: PathLike, kind: str, version: int) -> Bundle:
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            _check_whole(archive.zip, file)
            arrays = dict(archive)
        header = json.loads(bytes(arrays.pop("header")))
        found_kind, found_version, values = header["kind"], header["version"], header["values"]
    except _DAMAGE as error:
        raise CmtbError(
            f"{name} is damaged, or is no cmtb {kind} file ({error}).\nCopy or build it again."
        ) from error
    if found_kind != kind:
        raise CmtbError(f"{name} is a cmtb {found_kind} file, but the {kind} file is wanted here.")
    if found_version > version:
        raise CmtbError(
            f"{name} has {kind} format {found_version}, but this release reads up to {version}.\n"
            "Upgrade cmtb."
        )
    return {**values, **arrays}


def _check_whole(archive: Any, file: BinaryIO) -> None:
    """numpy stops short of a checksum if a shape is damaged, and zipfile never counts members."""
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(f"the checksum of {damaged} is wrong")
    file.seek(_COUNT_OF_MEMBERS, os.SEEK_END)
    if int.from_bytes(file.read(2), "little") != len(archive.namelist()):
        raise zipfile.BadZipFile("its list of parts is incomplete")


def save_bundle(path: PathLike, kind: str, version: int, bundle: Mapping[str, Any]) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        write_bundle(file, kind, version, bundle)


def load_bundle(path: PathLike, kind: str, version: int) -> Bundle:
    try:
        with Path(path).open("rb") as file:
            return read_bundle(file, path, kind, version)
    except OSError as error:
        raise CmtbError(f"cannot read {path}: {error.strerror}.") from error


def nest(prefix: str, bundle: Mapping[str, Any]) -> Bundle:
    return {f"{prefix}.{name}": item for name, item in bundle.items()}


def unnest(prefix: str, bundle: Mapping[str, Any]) -> Bundle:
    start = f"{prefix}."
    return {name[len(start) :]: item for name, item in bundle.items() if name.startswith(start)}
