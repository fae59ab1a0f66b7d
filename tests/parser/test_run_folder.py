import json
import multiprocessing

import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import run_folder

CONFIG = {"train_data_path": "data", "model": {"language": "run"}}
CHECKPOINT = "model_state_e1_b0.th"
pytestmark = pytest.mark.usefixtures("run")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "run"
    run_folder.release(tmp_path / "run")


@pytest.fixture
def claim(run):
    def claim(config=CONFIG, key="key", recover=False, force=False):
        run_folder.claim(run, config, key, recover, force)
        return sorted(entry.name for entry in run.glob("[!.]*"))

    return claim


@pytest.fixture
def earlier(claim, run, write):
    """A run that has written its config and these files, and has ended."""

    def earlier(*names):
        claim()
        write("run/config.json", json.dumps(CONFIG))
        for name in ("meta.json", "out.log", "vocabulary/pos.txt", *names):
            write(f"run/{name}", "content")
        run_folder.release(run)

    return earlier


def test_force_deletes_only_what_a_training_writes(earlier, claim):
    earlier("model.tar.gz", CHECKPOINT, "metrics.json", "mine.conllu", "notes/a", "tuned.tar.gz")
    config = CONFIG | {"dataset_reader": {"trees": ["run/mine.conllu"]}}
    assert claim(config, force=True) == ["mine.conllu", "notes", "tuned.tar.gz"]


@pytest.mark.parametrize(
    "keys",
    [
        {"dataset_reader": {"base": "run"}},
        {"dataset_reader": {"base": "./run/model.tar.gz"}},
        {"vocabulary": {"directory": "run/vocabulary"}},
        {"train_data_path": "run/"},
    ],
)
def test_a_training_never_writes_over_what_it_reads(keys, earlier, claim, run):
    earlier("model.tar.gz")
    with pytest.raises(CmtbError, match="would write over it"):
        claim(CONFIG | keys, force=True)
    assert (run / "model.tar.gz").exists()


@pytest.mark.parametrize(
    ("edited", "read", "left"),
    [
        (False, False, []),
        (True, False, ["kept-1-training-set.conllu"]),
        (False, True, ["training-set.conllu"]),
        (True, True, ["training-set.conllu"]),
    ],
)
def test_the_training_set_goes_only_if_unchanged_and_unread(
    edited, read, left, earlier, claim, run
):
    earlier("training-set.conllu")
    run_folder.note_written(run / "training-set.conllu")
    if edited:
        (run / "training-set.conllu").write_text("edited")
    assert claim(CONFIG | {"trees": "run/training-set.conllu" * read}, force=True) == left


@pytest.mark.parametrize(("name", "force"), [("text.txt", False), ("config.json", True)])
def test_a_foreign_folder_is_left_as_it_is(name, force, claim, write, run):
    write(f"run/{name}", "mine")
    with pytest.raises(CmtbError, match=f"no folder of a run, and holds {name}"):
        claim(force=force)
    assert [entry.name for entry in run.iterdir()] == [name]


def test_an_interrupted_run_goes_on_only_with_the_same_config_and_data(earlier, claim):
    earlier(CHECKPOINT)
    with pytest.raises(CmtbError, match="another config"):
        claim(CONFIG | {"random_seed": 2}, "other")
    with pytest.raises(CmtbError, match="data or code has changed"):
        claim(key="other")
    assert CHECKPOINT in claim()
    assert CHECKPOINT in claim(CONFIG | {"train_data_path": "moved"})
    assert CHECKPOINT in claim(key="other", recover=True)
    assert claim(force=True) == []


def test_a_run_without_a_checkpoint_starts_anew_whatever_its_config(earlier, claim):
    earlier()
    assert claim(CONFIG | {"random_seed": 2}, "other") == []


@pytest.mark.parametrize("recover", [False, True])
def test_a_finished_run_needs_force(recover, earlier, claim):
    earlier("model.tar.gz")
    with pytest.raises(CmtbError, match=r"finished model.\n.*--force"):
        claim(recover=recover)


def test_one_training_at_a_time(claim, run, write):
    def second():
        with pytest.raises(CmtbError, match="another training is running"):
            claim(force=True)

    def is_refused():
        process = multiprocessing.get_context("fork").Process(target=second)
        process.start()
        process.join()
        return process.exitcode == 0

    claim()
    config = write("run/config.json", "first")
    assert is_refused() and config.exists()
    run_folder.finish(run)
    assert not is_refused()
