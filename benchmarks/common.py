"""What the benchmarks share. They read the data folder that CMTB_DATA names."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from tabulate import tabulate

from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.data.folder import DataFolder

Result = TypeVar("Result")

LANGUAGES = ("sv", "de", "es", "fr", "it", "pt")


def folder(language: str) -> DataFolder:
    if "CMTB_DATA" not in os.environ or not Path(os.environ["CMTB_DATA"], language).is_dir():
        sys.exit("Set CMTB_DATA to the benchmark data, as docs/data.md describes.")
    return DataFolder(Path(os.environ["CMTB_DATA"]), language)


def data_file(language: str, name: str) -> Path:
    path = folder(language).find(f"{language}/{name}")
    if path is None:
        sys.exit(f"{language}/{name} is missing from CMTB_DATA.")
    return path


def corpus(language: str) -> TranslatedTreebank:
    own = folder(language)
    languages = Languages("en", language)
    return TranslatedTreebank(own.treebank(), own.translations(), languages, own.bitext())


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def cpu_seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The least of some runs. Unlike the clock's time, it hardly grows while other programs run."""
    found = []
    for _ in range(runs):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    return min(found)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 1) -> None:
    print(tabulate(rows, header, "github", floatfmt=f".{digits}f", missingval="–"), end="\n\n")
    sys.stdout.flush()
