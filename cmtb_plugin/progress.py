"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import io
import logging
import sys
import time
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 10


def progress(items: Iterable[Any] | None, description: str, unit: str, **options: Any) -> tqdm:
    """By default it appears only for work that takes longer than a second."""
    defaults = {"delay": 1, "mininterval": 0.5, "smoothing": 0}
    return _Progress(items, desc=description, unit=f" {unit}", **defaults | options)


class _Progress(tqdm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._is_drawn, self._next_line, self._last_count = sys.stderr.isatty(), 0.0, None
        super().__init__(*arguments, file=None if self._is_drawn else io.StringIO(), **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        # tqdm disables a bar just before it shows the last state.
        is_due = self.disable or time.monotonic() >= self._next_line
        if is_due and msg is None and self.n != self._last_count:
            self._next_line, self._last_count = time.monotonic() + _SECONDS_BETWEEN_LINES, self.n
            line = self.format_meter(**self.format_dict | {"ncols": 0})
            logger.info("%s", line)
            if not self._is_drawn:
                print(line, file=sys.stderr)
        return self._is_drawn and super().display(msg, pos)
