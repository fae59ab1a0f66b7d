import os
import shutil
import signal
import threading
import time

import pytest

from cmtb_plugin.evaluation.results import Run, read_results, write_result
from cmtb_plugin.workflows import grid
from tests.support import FORMATS, SAMPLE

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


def test_a_grid_survives_a_process_that_dies(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "train_and_score", dies_on_seed_1)
    runs = [Run("src", "sv", seed) for seed in (1, 2)]
    assert grid.run_grid(runs, SAMPLE, tmp_path) == runs[:1]
    assert list(read_results(tmp_path)) == runs[1:]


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
