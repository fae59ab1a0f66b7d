import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from cmtb_plugin.storage import stages
from cmtb_plugin.storage.stages import Stage, content_of, run_module


@pytest.fixture
def stage(cache, write):
    return Stage("counts", 1, {"a": 1, "b": 2}, {"text": write("text", "one")}, ".txt")


def test_the_key_is_made_of_what_is_declared_and_nothing_else(stage, write):
    same = [{"settings": {"b": 2, "a": 1}}, {"inputs": {"text": write("moved/other", "one")}}]
    assert {replace(stage, **change).path for change in same} == {stage.path}
    other = [
        {"name": "sums"},
        {"version": 2},
        {"settings": {"a": 1}},
        {"inputs": {"text": write("changed", "two")}},
        {"inputs": {"list": stage.inputs["text"]}},
    ]
    assert len({replace(stage, **change).path for change in [{}, *other]}) == 1 + len(other)


def test_a_folder_counts_by_its_names_and_contents(write, monkeypatch):
    monkeypatch.setattr(stages, "_LARGE_FILE", 0)
    file = write("folder/a", "one")
    first = content_of(file.parent)
    write("folder/.git/index", "hidden")
    assert content_of(file.parent) == first
    file.rename(file.with_name("b"))
    renamed = content_of(file.parent)
    write("folder/b", "three")
    assert len({first, renamed, content_of(file.parent)}) == 3


def test_a_stage_resumes_and_runs_once_however_many_ask(stage):
    found = []

    def work(folder):
        found.append(sorted(path.name for path in folder.iterdir()))
        (folder / "result").write_text("whole" if found[-1] else "half")
        if not found[-1]:
            raise KeyboardInterrupt
        time.sleep(0.05)
        return folder / "result"

    with pytest.raises(KeyboardInterrupt):
        stage.run(work)
    assert not stage.path.exists()
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(stage.run, [work] * 3)) == {stage.path}
    assert found == [[], ["result"]]
    assert stage.path.read_text() == "whole" and not stage.folder.exists()


def test_a_module_gets_its_arguments_and_gives_its_status(write, tmp_path, monkeypatch):
    write("leaving.py", "import sys; sys.exit(int(sys.argv[1]))")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert run_module("leaving", ["7"]) == 7


def test_a_stage_s_process_ends_with_a_killed_parent(write, tmp_path, monkeypatch):
    write("waiting.py", "import time; print('started', flush=True); time.sleep(60)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    script = "from cmtb_plugin.storage.stages import run_module; run_module('waiting', [])"
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)
    assert parent.stdout.readline() == "started\n"
    parent.kill()
    # The pipe closes only when the child, which holds it too, has ended.
    assert parent.communicate(timeout=20)[0] == ""
