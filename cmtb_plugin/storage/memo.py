"""Many small results of one costly step, each kept in the cache under its own key."""

import json
import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, TypeVar

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.cache import entry_path, locked

logger = logging.getLogger(__name__)

_Result = TypeVar("_Result")

_CREATE = "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value BLOB)"
_FIND = "SELECT CAST(value AS BLOB) FROM results WHERE key = ?"
_ADD = "INSERT OR REPLACE INTO results VALUES (?, ?)"
_NO_DAMAGE = ("unable to open", "readonly", "disk is full", "disk I/O", "locked")
"""SQLite's words for a lack of rights or room. Before Python 3.11, its errors carry no code."""


class Memo:
    """Values are what JSON can hold. Runs that ask for overlapping sets of keys share the work."""

    def __init__(self, step: str, version: int, key: Iterable[object]) -> None:
        self.path = entry_path(step, version, key).with_suffix(".sqlite")

    def find(self, keys: Sequence[str]) -> dict[str, Any]:
        """A damaged value counts as missing."""
        rows = self._use(
            lambda table: {key: row for key in keys for (row,) in table.execute(_FIND, [key])}
        )
        whole = {key: row for key, row in rows.items() if row and row == _sealed(key, row[4:])}
        if len(whole) < len(rows):
            logger.warning("A part of the cache entry %s is damaged and is built again.", self.path)
        return {key: json.loads(row[4:]) for key, row in whole.items()}

    def add(self, values: Mapping[str, Any]) -> None:
        rows = [(key, _sealed(key, json.dumps(value).encode())) for key, value in values.items()]
        self._use(lambda table: table.executemany(_ADD, rows))

    def _use(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        with locked(self.path):
            try:
                return self._transact(work)
            except (sqlite3.DatabaseError, UnicodeDecodeError):
                logger.warning("The cache entry %s is damaged and is built again.", self.path)
            self.path.unlink()
            return self._transact(work)

    def _transact(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        try:
            with closing(sqlite3.connect(self.path)) as table, table:
                table.execute(_CREATE)
                return work(table)
        except sqlite3.OperationalError as error:
            if any(sign in str(error) for sign in _NO_DAMAGE):
                raise CmtbError(f"cannot use the cache entry {self.path}: {error}.") from error
            raise


def _sealed(key: str, content: bytes) -> bytes:
    """SQLite keeps no checksums, so each value starts with one of itself and its key."""
    return zlib.crc32(key.encode() + content).to_bytes(4, "big") + content
