"""Many small results of one costly step, each kept in the cache under its own key."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.cache import entry_path, locked


class Memo:
    """Values are what JSON can hold. Runs that ask for overlapping sets of keys share the work."""

    def __init__(self, step: str, version: int, key: Iterable[object]) -> None:
        self.path = entry_path(step, version, key).with_suffix(".sqlite")

    def find(self, keys: Sequence[str]) -> dict[str, Any]:
        with self._opened() as table:
            rows = (table.execute("SELECT * FROM memo WHERE key = ?", [key]) for key in keys)
            return {key: json.loads(value) for found in rows for key, value in found}

    def add(self, values: Mapping[str, Any]) -> None:
        with self._opened() as table:
            rows = [(key, json.dumps(value)) for key, value in values.items()]
            table.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with locked(self.path), closing(sqlite3.connect(self.path)) as table, table:
                table.execute("CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value TEXT)")
                yield table
        except sqlite3.DatabaseError as error:
            raise CmtbError(
                f"cannot use the cache entry {self.path}: {error}.\n"
                "If it is damaged, delete it, and it is built again."
            ) from error
