"""Compiled kernels, and running them on all cores."""

import functools
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

# Sums may be reordered, which lets them be vectorised. Infinities keep their meaning.
_compile = numba.njit(
    nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"}
)


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile `function` when it is first called, and keep the code on disk if that is possible."""
    compiled: Any = _compile(function)
    try:
        # `cache=True` sets the same attribute, to a cache whose failures stop the program.
        compiled._cache = _OptionalCache(function)
    except RuntimeError:
        _warn_of_no_cache()
    return cast(Callable[..., Result], compiled)


class _OptionalCache(FunctionCache):
    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            _warn_of_no_cache()


@functools.cache
def _warn_of_no_cache() -> None:
    logger.warning(
        "Compiled code cannot be stored, so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )


def thread_count() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS."""
    return int(numba.config.NUMBA_NUM_THREADS)


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Results come in order, so what is summed from them ignores the thread count."""
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
