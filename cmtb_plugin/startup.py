"""A quick and quiet start, for which a few things must be settled before AllenNLP is imported."""

import atexit
import builtins
import ctypes
import functools
import gc
import inspect
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_IMPORTERS = ("allennlp", "transformers.data.metrics")
_DEFERRED = {"h5py", "lmdb", "nltk", "scipy", "sklearn", "spacy", "tensorboardX", "torchvision"}
"""What those import for other models than ours. It takes longer than all the rest."""
_CONSTANTS = "spacy.symbols"
"""Nothing can stand in for a number."""

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_SPINS = 300
_MALLOC_OPTIONS = {-1: 1 << 30, -2: 1 << 26, -3: 1 << 25}
"""In bytes: M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD."""


def is_allennlp_command() -> bool:
    """Whether this process is `allennlp` or `python -m allennlp`, and no program of a user's."""
    program = Path(sys.argv[0] if sys.argv else "")
    if program.name == "-m":  # Python is still starting.
        program = Path(sys.orig_argv[-len(sys.argv)])
    return (program.parent.name if program.name == "__main__.py" else program.stem) == "allennlp"


@functools.cache
def prepare_command() -> None:
    """For a process that is all ours. A program that imports cmtb is left as it is."""
    # A thread that waits for another spins, and so takes the core that the other may need.
    # GNU OpenMP would spin 300,000 times. Other kinds ignore its variable, and do not spin.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
        os.environ.setdefault("GOMP_SPINCOUNT", str(_SPINS))
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    _keep_freed_memory()
    _import_quickly()
    atexit.register(gc.freeze)
    logging.getLogger("allennlp.common.plugins").setLevel(logging.WARNING)
    # What libraries say to each other's authors. The variable is for child processes.
    if not sys.warnoptions:
        os.environ["PYTHONWARNINGS"] = "ignore::FutureWarning,ignore:pkg_resources"
        warnings.filterwarnings("ignore", category=FutureWarning)
        warnings.filterwarnings("ignore", "pkg_resources")


def is_command() -> bool:
    return bool(prepare_command.cache_info().currsize)


def on_python_start() -> None:
    """AllenNLP imports its plugins last, which is too late. So `cmtb setup` has this called."""
    if is_allennlp_command():
        prepare_command()


@contextmanager
def importing_quickly() -> Iterator[None]:
    """What AllenNLP imports meanwhile for other models is loaded only when it is first used."""
    original, thresholds = builtins.__import__, gc.get_threshold()
    _import_quickly()
    try:
        yield
    finally:
        builtins.__import__ = original
        gc.set_threshold(*thresholds)


def _keep_freed_memory() -> None:
    """Each step would else give its tensors' pages back, and have the system clear them anew."""
    if sys.platform == "linux":
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # PyTorch then asks for large pages.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            for option, size in _MALLOC_OPTIONS.items():
                mallopt(option, size)


def _import_quickly() -> None:
    builtins.__import__ = functools.partial(_deferring, builtins.__import__)
    # PyTorch alone makes a million objects that stay. Searching them for garbage takes seconds.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _deferring(
    original: Callable[..., Any],
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> Any:
    is_deferred = (
        not level
        and name.partition(".")[0] in _DEFERRED
        and name != _CONSTANTS
        and name not in sys.modules
        and (globals or {}).get("__name__", "").startswith(_IMPORTERS)
    )
    if not is_deferred:
        return original(name, globals, locals, fromlist, level)
    return _StandIn(lambda: original(name, None, None, fromlist))


class _StandIn:
    """For a module, class or function that is not loaded yet."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = functools.cache(load)

    def __getattr__(self, name: str) -> Any:
        # `typing` asks these of every annotation.
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        if sys._getframe(1).f_code.co_flags & inspect.CO_OPTIMIZED:
            return getattr(self._load(), name)
        # No function is asking, but an import or an annotation.
        return _StandIn(lambda: getattr(self._load(), name))

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._load()(*arguments, **options)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._load())
