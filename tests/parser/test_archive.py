import errno
import gzip
import os
import random
import shutil
import signal
import tarfile
import tempfile

import pytest
import torch
from allennlp.common import file_utils

from cmtb_plugin import load_parser
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import archive, plugin, runs  # noqa: F401
from cmtb_plugin.parser.archive import DamagedArchive, load_model, write_archive
from tests.parser.command import allennlp, started
from tests.support import FORMATS, ROOT, SMALL_NETWORK

MODEL = FORMATS / "model-1.tar.gz"
CONFIG = ROOT / "experiments" / "mix_sv.jsonnet"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder for temporary files."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


@pytest.fixture
def run_folder(tmp_path):
    with runs.unpacked(MODEL) as files:
        folder = shutil.copytree(files, tmp_path / "run")
    (folder / "weights.th").rename(folder / "best.th")
    return folder


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def test_damage_anywhere_is_found_and_leaves_no_folder(write, temporary):
    whole, generator = MODEL.read_bytes(), random.Random(0)
    # gzip's header, with a date and a name that mean nothing, is outside the checksum.
    places = [182_000, len(whole) - 1, len(whole) - 8, *generator.sample(range(64, len(whole)), 20)]
    damaged = [flipped(whole, place) for place in places] + [whole[:place] for place in places]
    for content in [*damaged, b"", b"text", gzip.compress(b"text"), gzip.compress(bytes(10_240))]:
        with pytest.raises(DamagedArchive, match=r"bad\.tar\.gz is damaged"):
            load_model(write("bad.tar.gz", content))
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("harm", [lambda x: x[:100_000], lambda x: flipped(x, 182_000)])
def test_allennlp_gives_one_message_for_a_damaged_archive(harm, write, temporary):
    bad = write("bad.tar.gz", harm(MODEL.read_bytes()))
    finished = allennlp("predict", bad, "-")
    assert finished.returncode == 1 and "Traceback" not in finished.stderr
    assert f"error: {bad} is damaged" in finished.stderr
    assert not list(temporary.glob("tmp*"))


@pytest.mark.parametrize(
    ("owner", "name", "error", "message"),
    [
        (torch, "load", MemoryError(), "out of memory"),
        (torch, "load", RuntimeError("CUDA out of memory."), "out of memory"),
        (torch, "load", RuntimeError("no kernel image"), "RuntimeError: no kernel image"),
        (tarfile, "copyfileobj", OSError(errno.ENOSPC, "No space left"), "unpack .*No space left"),
        (tempfile, "mkdtemp", OSError(errno.EROFS, "Read-only"), "temporary folder: Read-only"),
    ],
)
def test_other_failures_are_not_called_damage(owner, name, error, message, temporary, monkeypatch):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(owner, name, fail)
    with pytest.raises(CmtbError, match=message) as raised:
        load_model(MODEL)
    assert not isinstance(raised.value, DamagedArchive) and not list(temporary.iterdir())


@pytest.mark.parametrize(("device", "number"), [("cpu", -1), ("cuda:1", 1), (None, 0)])
def test_a_model_goes_to_the_chosen_device_ready_to_parse(device, number, monkeypatch):
    asked = []

    def load_on_the_cpu(path, cuda_device, load=archive.load_archive):
        asked.append(cuda_device)
        return load(path)

    monkeypatch.setattr(archive, "load_archive", load_on_the_cpu)
    monkeypatch.setattr("cmtb_plugin.pretrained.devices._count_gpus", lambda: 2)
    monkeypatch.setattr("cmtb_plugin.pretrained.devices._runs", lambda gpu: True)
    model = load_parser(MODEL, device=device).model
    assert asked == [number] and not any(module.training for module in model.modules())


def test_large_weights_are_stored_as_they_are_and_still_checked(run_folder, write, monkeypatch):
    weights = (run_folder / "best.th").read_bytes()
    small = write_archive(run_folder, run_folder / "small.tar.gz")
    monkeypatch.setattr(runs, "_LARGEST_COMPRESSED", len(weights) - 1)
    large = write_archive(run_folder, run_folder / "large.tar.gz")
    assert small.stat().st_size < len(weights) < large.stat().st_size
    parses = [load_parser(path).parse("Vi läser en bok.") for path in (MODEL, small, large)]
    assert parses[0] == parses[1] == parses[2]
    with pytest.raises(DamagedArchive):
        load_model(write("bad.tar.gz", flipped(large.read_bytes(), len(weights) // 2)))


def test_the_files_of_include_in_archive_are_packed(run_folder):
    (run_folder / "notes.txt").write_text("mine")
    with tarfile.open(write_archive(run_folder, run_folder / "m.tar.gz", ["*.txt"])) as packed:
        assert packed.extractfile("notes.txt").read() == b"mine"


def test_a_failed_write_leaves_the_earlier_archive(run_folder, write, monkeypatch):
    def fail(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left")

    path = write("out/model.tar.gz", "earlier")
    monkeypatch.setattr(tarfile, "copyfileobj", fail)
    with pytest.raises(CmtbError, match="No space left"):
        write_archive(run_folder, path)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "earlier"


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_model_and_says_how_to_go_on(interrupt, tmp_path, caplog):
    run = tmp_path / "run"
    endless = SMALL_NETWORK[:-1] + ', "data_loader.batches_per_epoch": 2, "trainer.num_epochs": 99}'
    with started("train", CONFIG, "-s", run, "-o", endless) as command:
        command.wait_for((run / "metrics_epoch_1.json").exists)
        os.kill(command.pid, interrupt)
        finished = command.finished()
    assert finished.returncode and "Traceback" not in finished.stdout + finished.stderr
    assert "command again" in finished.stderr and not (run / "model.tar.gz").exists()

    for path in (run, run / "model.tar.gz"):
        with pytest.raises(CmtbError, match="did not finish"):
            load_parser(path)
    predicted = allennlp("predict", run / "model.tar.gz", "-")
    assert predicted.returncode == 1 and "Traceback" not in predicted.stderr
    assert f"error: the training in {run} did not finish" in predicted.stderr

    # The first release wrote an archive at an interrupt.
    shutil.copy(MODEL, run / "model.tar.gz")
    load_parser(run)
    assert "did not finish: this model is half trained" in caplog.text


def test_a_run_s_folder_loads_without_a_cache_in_the_home_folder(trained, write, monkeypatch):
    monkeypatch.setattr(file_utils, "CACHE_DIRECTORY", str(write("no-folder", "") / "cache"))
    for place in (trained, trained / "model.tar.gz"):
        assert archive.load_archive(place).model.language == "sv"
