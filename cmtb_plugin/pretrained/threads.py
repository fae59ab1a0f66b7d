"""PyTorch's threads, which wait for each other thousands of times in a step.

One that shares its core with another program holds up all of them, so that two are slower than one.
"""

import functools
import logging
import os
import time
from typing import NamedTuple

import psutil
import torch

from cmtb_plugin.startup import is_command

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 2


def share_cores() -> None:
    """Call it often. A command then has a thread for each free core, unless the user sets them."""
    if is_command() and "OMP_NUM_THREADS" not in os.environ:
        _threads().adapt()


class _Use(NamedTuple):
    moment: float
    cores: int
    by_others: float
    """Seconds of those cores so far."""


class _Threads:
    def __init__(self) -> None:
        self._most, self._last = torch.get_num_threads(), _use()

    def adapt(self) -> None:
        if time.monotonic() - self._last.moment < _SECONDS_BETWEEN_LOOKS:
            return
        last, now = self._last, _use()
        self._last = now
        taken = (now.by_others - last.by_others) / (now.moment - last.moment)
        wanted = min(max(round(now.cores - taken), 1), self._most)
        if wanted != torch.get_num_threads():
            logger.debug("Other programs take %.1f cores. Threads: %d.", taken, wanted)
            torch.set_num_threads(wanted)


_threads = functools.cache(_Threads)


def _use() -> _Use:
    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        allowed = os.sched_getaffinity(0)
        cores = [core for number, core in enumerate(cores) if number in allowed]
    busy = sum(core.user + core.system + getattr(core, "nice", 0) for core in cores)
    return _Use(time.monotonic(), len(cores), busy - time.process_time())
