"""An encoder's states on disk, so that a second experiment need not compute them again."""

import os
import sqlite3
from collections.abc import Iterable, Mapping

import numpy as np

from cmtb_plugin.storage.cache import entry_path

VARIABLE = "CMTB_KEEP_STATES"
"""They take 3 KB a word, so they are kept only if this is set."""

_CACHE_VERSION = 1
_SECONDS_TO_WAIT = 600


class KeptStates:
    """By the bytes of a window's pieces."""

    def __init__(self, key: Iterable[object], width: int) -> None:
        path = entry_path("states", _CACHE_VERSION, key).with_suffix(".sqlite")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._table, self._width = sqlite3.connect(path, _SECONDS_TO_WAIT), width
        self._table.execute("PRAGMA journal_mode = WAL")
        self._table.execute("PRAGMA synchronous = NORMAL")
        self._table.execute("CREATE TABLE IF NOT EXISTS states (key BLOB PRIMARY KEY, value BLOB)")

    @staticmethod
    def are_wanted() -> bool:
        return bool(os.environ.get(VARIABLE))

    def find(self, windows: Iterable[bytes]) -> dict[bytes, np.ndarray]:
        return {
            window: np.frombuffer(bytearray(value), np.float16).reshape(-1, self._width)
            for window in windows
            for (value,) in self._table.execute("SELECT value FROM states WHERE key = ?", [window])
        }

    def add(self, states: Mapping[bytes, np.ndarray]) -> None:
        rows = [(window, own.tobytes()) for window, own in states.items()]
        with self._table:
            self._table.executemany("INSERT OR REPLACE INTO states VALUES (?, ?)", rows)
