import json
import os
import shutil
import signal
import threading
import time
from concurrent.futures import Future
from dataclasses import replace

import pytest

from cmtb_plugin.paper import grid, grid_configs
from cmtb_plugin.paper.published import by_the_paper
from cmtb_plugin.paper.results import (
    SYSTEMS,
    Inputs,
    Run,
    read_results,
    read_stored,
    write_result,
)
from cmtb_plugin.parser import grid_run
from tests.pretrained.gpus import pretend_gpus
from tests.storage.test_processes import assert_no_child_outlives
from tests.support import FORMATS, ROOT, SAMPLE

BRIEF = "--data", SAMPLE, "--steps=5"


def test_the_paper_s_grid_has_no_run_twice():
    runs = grid.paper_grid(None)
    assert len({run.name for run in runs}) == len(runs) == 35 + 18 * 3 + 16


def test_ratios_and_aligners_multiply_only_the_systems_that_they_change():
    runs = grid.product_grid(["src", "mix"], ["sv"], [0, 0.5], ["hmm"], seeds=1)
    assert runs == [Run("src", "sv"), Run("mix", "sv", ratio=0.5, aligner="hmm")]


def test_a_grid_survives_a_failed_run_and_skips_finished_ones(cmtb, tmp_path):
    command = "experiment", tmp_path, *BRIEF, "--jobs=1", "--systems", "delex", "partproj"
    status, _, err = cmtb(*command, "--languages", "fr", "sv")
    assert status == 1 and "2 of 4 runs failed" in err
    assert {run.system for run in read_results(tmp_path)} == {"delex", "partproj"}
    assert cmtb(*command) == (0, "", "2 runs, of which 2 are finished already.\n")


def dies_on_seed_1(run, data):
    if run.seed == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    return {}


def test_a_grid_survives_a_process_that_dies(tmp_path):
    runs = [Run("src", "sv", seed) for seed in (1, 2)]
    assert grid.run_grid(runs, SAMPLE, tmp_path, train=dies_on_seed_1) == runs[:1]
    assert list(read_results(tmp_path)) == runs[1:]


KILLED_GRID = """
import sys, time
from pathlib import Path
from unittest.mock import Mock

sys.modules["torch"] = Mock()  # Only to start quickly.
from cmtb_plugin.paper import grid

def never_ends(run, data):
    print("working", flush=True)
    time.sleep(60)

if __name__ == "__main__":
    grid.run_grid([grid.Run("src", "sv")], *map(Path, sys.argv[1:]), train=never_ends)
"""


def test_a_killed_grid_leaves_no_worker(write, tmp_path):
    assert_no_child_outlives(write("killed.py", KILLED_GRID), SAMPLE, tmp_path)


@pytest.mark.parametrize(
    ("size", "steps", "single", "joined"),
    [
        ("laptop", 500, 500, 1000),
        ("laptop", None, 2000, 4000),
        ("paper", 10, 10, 20),
        ("paper", None, None, None),
    ],
)
def test_every_system_gets_equal_passes_and_mixing_the_paper_s_rule(size, steps, single, joined):
    for system in SYSTEMS:
        run = by_the_paper(Run(system, "sv"), size, steps)
        config = grid_configs._evaluate(grid_configs.config_arguments(run, ROOT / "data"))
        counted = "batches_per_epoch" in config["data_loader"]
        expected = joined if system in ("src_tgt", "src_mix") else single
        assert (grid_configs._steps_of(config) if counted else None) == expected
        assert config["dataset_reader"].get("rank_all_words", False) == system.endswith("mix")


@pytest.fixture
def experiment(cmtb, tmp_path, monkeypatch):
    """The command on a copy of the data and of the library, in this process and untrained."""

    def in_this_process(runs, work, jobs):
        for run in runs:
            future = Future()
            future.set_result(work(run))
            experiment.jobs = jobs
            yield run, future

    def experiment(*flags, data="data"):
        return cmtb("experiment", tmp_path / "results", "--data", tmp_path / data, *flags)

    shutil.copytree(SAMPLE, tmp_path / "data")
    library = shutil.copytree(ROOT / "experiments", tmp_path / "experiments") / "cmtb.libsonnet"
    monkeypatch.setattr(grid_configs, "LIBRARY", library)
    monkeypatch.setattr(grid, "_on_processes", in_this_process)
    experiment.train_and_score = grid_run.train_and_score
    monkeypatch.setattr(grid_run, "train_and_score", lambda run, data: {})
    return experiment


@pytest.mark.parametrize(
    "name",
    ["en/train.conllu", "sv/translations.txt", "sv/bitext.sv", "sv/dev.conllu", "sv/test.conllu"],
)
def test_results_of_other_data_are_refused_and_kept(experiment, tmp_path, name):
    assert experiment("--systems=mix").status == 0
    before = read_stored(tmp_path / "results")
    with (tmp_path / "data" / name).open("a") as file:
        file.write("changed")
    for system in ("mix", "tgt"):
        status, _, err = experiment("--systems", system)
        assert status == 1 and "made from other data" in err
    assert read_stored(tmp_path / "results") == before


def test_results_outlast_only_changes_that_do_not_touch_them(experiment, tmp_path, write):
    assert experiment("--systems=mix").status == 0
    (tmp_path / "data").rename(tmp_path / "moved")
    write("moved/sv/notes.md", "unread")
    library = grid_configs.LIBRARY
    library.write_text("// A comment.\n" + library.read_text())
    assert "1 are finished already" in experiment("--systems=mix", data="moved").err
    library.write_text(library.read_text().replace("ratio: 0.7", "ratio: 0.6"))
    assert "made from another config" in experiment("--systems=mix", data="moved").err


def test_results_of_the_first_format_count_as_finished_but_take_no_company(experiment, write):
    write("results/sv_src_laptop_seed1.json", (FORMATS / "result-1.json").read_bytes())
    status, _, err = experiment("--systems=src")
    assert status == 0 and "1 results do not say" in err
    status, _, err = experiment("--systems", "src", "mix")
    assert status == 1 and "new runs cannot join it" in err


@pytest.mark.parametrize(("flags", "gpu", "jobs"), [([], -1, 8), (["--device=cuda:1"], 1, 1)])
def test_a_grid_takes_a_gpu_only_when_asked(experiment, monkeypatch, flags, gpu, jobs):
    seen = []

    class Copying:
        def __init__(self, arguments, folder, overrides):
            seen.append((arguments["cuda"], json.loads(overrides)["trainer.cuda_device"]))
            self.parse_sentences = list

    pretend_gpus(monkeypatch, 2)
    monkeypatch.setattr("cmtb_plugin.compiled.thread_count", lambda: 8)
    monkeypatch.setattr("cmtb_plugin.parser.training.train", Copying)
    monkeypatch.setattr(grid_run, "train_and_score", experiment.train_and_score)
    assert experiment("--systems=src", *flags).status == 0
    assert (seen, experiment.jobs) == ([(gpu >= 0, gpu)], jobs)


def test_a_dask_cluster_finishes_the_grid_although_a_worker_dies(cmtb, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    killed = []

    def kill_a_busy_worker():
        for _ in range(600):
            time.sleep(0.1)
            if all(worker.processing for worker in cluster.scheduler.workers.values()):
                killed.append(cluster.workers[0].pid)
                return os.kill(killed[0], signal.SIGKILL)
        return None

    with distributed.LocalCluster(n_workers=2, memory_limit=0, **options) as cluster:
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        flags = "--systems=delex", "--seeds=3", "--scheduler", cluster.scheduler_address
        assert cmtb("experiment", tmp_path, *BRIEF, *flags).status == 0
    assert killed and {run.seed for run in read_results(tmp_path)} == {1, 2, 3}


def test_a_report_of_the_first_result_format(cmtb, tmp_path):
    pytest.importorskip("matplotlib", reason="needs the report extra")
    shutil.copy(FORMATS / "result-1.json", tmp_path)
    (splits,) = read_results(tmp_path).values()  # Src: 10 words, of which 8, 6 and 5 are right.
    for seed, correct in ((1, 6), (2, 8)):
        better = {"dev": splits["dev"] | {"groups": [[10], [9], [8], [correct]]}}
        write_result(tmp_path, Run("mix", "sv", seed), better)
    write_result(tmp_path, Run("mix", "es"), {"test": splits["dev"]})

    assert cmtb("report", tmp_path).status == 0

    report = tmp_path / "report"
    rows = [" ".join(row.split()) for row in (report / "report.md").read_text().splitlines()]
    assert "| Src | 1 | 80.00 | 60.00 | 50.00 | – | 79.52 / 69.54 |" in rows
    assert any("| 70.00 ± 14.14 | +20.00 [+20.00, +20.00] | 80.33 / 71.29 |" in row for row in rows)
    assert r"70.00 $\pm$ 14.14" in (report / "report.tex").read_text()
    assert sorted(path.stem for path in report.glob("*.svg")) == ["figure6", "figure7", "figure8"]

    write_result(tmp_path, Run("mix", "sv", steps=7), splits)
    assert "differ in budget" in cmtb("report", tmp_path).err


def test_a_report_of_the_second_format_says_how_the_runs_were_made(cmtb, tmp_path):
    pytest.importorskip("tabulate", reason="needs the report extra")
    shutil.copy(FORMATS / "result-2.json", tmp_path)
    ((_, run, splits, inputs),) = read_stored(tmp_path)
    assert run == Run("src_mix", "sv", steps=5, double_steps=True, rank_all_words=True)

    def report():
        outcome = cmtb("report", tmp_path)
        text = outcome.err if outcome.status else (tmp_path / "report" / "report.md").read_text()
        return " ".join(text.split())

    text = report()
    assert "| Src+Mix | 1 | 80.00 |" in text and "twice the steps" in text and "ranks all t" in text
    other = replace(run, seed=2)
    for changed, made_from, message in [
        (other, Inputs("other", inputs.config), "made from different data"),
        (replace(other, double_steps=False), None, "differ in double_steps"),
        (replace(other, rank_all_words=False), None, "differ in rank_all_words"),
    ]:
        write_result(tmp_path, changed, splits, made_from)
        assert message in report()
        (tmp_path / f"{changed.name}.json").unlink()

    (tmp_path / "result-2.json").unlink()
    write_result(tmp_path, Run("src_mix", "sv"), splits)
    assert "half as often" in report() and "ranks only" in report()
