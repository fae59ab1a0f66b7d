"""What the benchmarks share. They read the data folder that CMTB_DATA names."""

import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from tabulate import tabulate

from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.cli.main import main
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.data.folder import DataFolder

Result = TypeVar("Result")

LANGUAGES = ("sv", "de", "es", "fr", "it", "pt")


def folder(language: str) -> DataFolder:
    if "CMTB_DATA" not in os.environ or not Path(os.environ["CMTB_DATA"], language).is_dir():
        sys.exit("Set CMTB_DATA to the benchmark data, as docs/benchmarks.md describes.")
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


def run_cmtb(*arguments: object) -> None:
    if status := main(list(map(str, arguments))):
        sys.exit(status)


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


def print_with_means(header: Sequence[str], rows: Mapping[str, Sequence[Any]]) -> None:
    """A column that lacks a figure has no mean."""
    means = [None if None in own else fmean(own) for own in zip(*rows.values(), strict=True)]
    table = [*([name, *row] for name, row in rows.items()), [f"Mean of {len(rows)}", *means]]
    print_table(header, table)
