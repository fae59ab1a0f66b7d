"""Grids of training runs, on local processes or on a Dask cluster."""

import itertools
import logging
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numba
from threadpoolctl import threadpool_limits

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.compiled import thread_count
from cmtb_plugin.errors import CmtbError, check_choice, check_range, import_optional
from cmtb_plugin.paper import published as paper
from cmtb_plugin.paper.grid_configs import inputs_of
from cmtb_plugin.paper.results import (
    MIXED_SYSTEMS,
    SYSTEMS,
    Inputs,
    Run,
    Summary,
    read_stored,
    write_result,
)
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.storage.processes import end_with_parent

logger = logging.getLogger(__name__)

_DEV_SEEDS = 3
_Train = Callable[[Run, Path], dict[str, Summary]]
_Work = Callable[[Run], tuple[Inputs, dict[str, Summary]]]
_Outcome = tuple[Run, Any]
"""A run with the finished future of its work."""


def paper_grid(seeds: int | None) -> list[Run]:
    """Every run that `cmtb report` shows. First seeds come first, so a part is already of use."""
    wanted = [(paper.other_runs(), seeds or 1), (paper.dev_runs(), seeds or _DEV_SEEDS)]
    runs = [replace(r, seed=s + 1) for group, count in wanted for r in group for s in range(count)]
    return sorted(dict.fromkeys(runs), key=lambda run: (run.seed, run.aligner is not None))


def product_grid(
    systems: Sequence[str],
    languages: Sequence[str],
    ratios: Sequence[float],
    aligners: Sequence[str],
    seeds: int,
) -> list[Run]:
    """Ratios apply to the systems that mix, and aligners to those that align."""
    from cmtb_plugin.alignment.registry import ALIGNERS, DEFAULT_FOR_TREES

    runs = []
    for seed, language, system, ratio, aligner in itertools.product(
        range(1, seeds + 1), languages, systems, ratios or [0.7], aligners or [DEFAULT_FOR_TREES]
    ):
        check_choice("system", system, SYSTEMS)
        check_choice("aligner", aligner, ALIGNERS)
        check_range("ratio", ratio, 0, 1)
        run = Run(system, check_language(language))
        if system in MIXED_SYSTEMS and ratio != 0.7:
            run = (
                paper.at_ratio(run.language, ratio)
                if system == "mix"
                else replace(run, ratio=ratio)
            )
        if run.system not in ("delex", "src") and aligner != DEFAULT_FOR_TREES:
            run = replace(run, aligner=aligner)
        runs.append(replace(run, seed=seed))
    return list(dict.fromkeys(runs))


def run_grid(
    runs: Sequence[Run],
    data: Path,
    results: Path,
    jobs: int = 1,
    scheduler: str | None = None,
    device: str = "cpu",
    *,
    train: _Train,
) -> list[Run]:
    """Write a result file for each run that has none yet, and give the runs that failed."""
    data = data.resolve()
    waiting = _unfinished(runs, data, results)
    logger.warning(
        "%d runs, of which %d are finished already.", len(runs), len(runs) - len(waiting)
    )
    work = partial(_fingerprint_and_train, train, data, device)
    if scheduler:
        outcomes = _on_dask(waiting, work, scheduler)
    else:
        outcomes = _on_processes(waiting, work, jobs)
    failed = []
    for number, (run, future) in enumerate(outcomes, 1):
        try:
            inputs, splits = future.result()
        except Exception as error:
            failed.append(run)
            logger.warning("%d/%d %s failed: %s", number, len(waiting), run.name, error)
        else:
            write_result(results, run, splits, inputs)
            logger.warning("%d/%d %s", number, len(waiting), run.name)
    return failed


def _unfinished(runs: Sequence[Run], data: Path, results: Path) -> list[Run]:
    """Refuses a folder whose results would share a table with runs of other inputs."""
    stored = read_stored(results)
    finished = {result.run for result in stored}
    waiting = [run for run in runs if run not in finished]
    cure = "Name a new folder for the results, or remove the old ones."
    languages = {run.language for run in runs}
    for path, run, _, inputs in stored:
        if inputs is None and waiting:
            raise CmtbError(
                f"{path} does not say what it was made from, so new runs cannot join it.\n{cure}"
            )
        if inputs and run.language in languages and (now := inputs_of(run, data)) != inputs:
            cause = "another config or release of cmtb"
            if now.data != inputs.data:
                cause = f"other data than {data} now holds"
            raise CmtbError(f"{path} was made from {cause}.\n{cure}")
    if unchecked := sum(result.inputs is None for result in stored):
        logger.warning("%d results do not say what they were made from.", unchecked)
    return waiting


def _fingerprint_and_train(
    train: _Train, data: Path, device: str, run: Run
) -> tuple[Inputs, dict[str, Summary]]:
    """In the worker, so that the fingerprint is of the files that it reads."""
    try:
        with on_device(device):
            return inputs_of(run, data), train(run, data)
    except CmtbError as error:
        # Under AllenNLP it is a SystemExit too, which would end a Dask worker.
        raise CmtbError(str(error)) from None


def _on_processes(runs: Sequence[Run], work: _Work, jobs: int) -> Iterator[_Outcome]:
    """Each job has a pool of its own, since a process that dies takes its pool with it."""

    def new_pool() -> ProcessPoolExecutor:
        threads = max(thread_count() // jobs, 1)
        return ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _start_worker, (threads,)
        )

    waiting, idle = list(reversed(runs)), [new_pool() for _ in range(jobs)]
    running: dict[Future[Any], tuple[Run, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                run, pool = waiting.pop(), idle.pop()
                running[pool.submit(work, run)] = run, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                run, pool = running.pop(future)
                idle.append(
                    new_pool() if isinstance(future.exception(), BrokenProcessPool) else pool
                )
                yield run, future
    finally:
        for pool in idle + [pool for _, pool in running.values()]:
            pool.shutdown(cancel_futures=True)


def _start_worker(threads: int) -> None:
    end_with_parent()
    import torch

    torch.set_num_threads(threads)
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    numba.config.reload_config()
    threadpool_limits(threads)


def _on_dask(runs: Sequence[Run], work: _Work, scheduler: str) -> Iterator[_Outcome]:
    """Dask itself gives the run of a dead worker to another."""
    distributed = import_optional("distributed", "Install cmtb-plugin[dask].")
    try:
        client = distributed.Client(scheduler)
    except (OSError, ValueError) as error:
        raise CmtbError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from error
    with client:
        if any(threads > 1 for threads in client.nthreads().values()):
            raise CmtbError(
                "runs in one process would share their random numbers.\n"
                "Start the Dask workers with --nthreads 1."
            )
        futures = {client.submit(work, run, pure=False): run for run in runs}
        for future in distributed.as_completed(futures):
            yield futures[future], future
