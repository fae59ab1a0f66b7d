import errno
import shutil
import tarfile

import pytest
import torch

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import stage, teacher
from cmtb_plugin.parser.archive import DamagedArchive
from cmtb_plugin.parser.teacher import Teacher
from tests.support import FORMATS, TREEBANK

MODEL = FORMATS / "model-1.tar.gz"
CONFIG = {
    "dataset_reader": {"type": "treebank", "language": "en"},
    "train_data_path": str(TREEBANK),
}


@pytest.fixture
def trainings(cache, monkeypatch):
    """The folders of the stages that were trained. Each gives the stored example."""
    folders = []

    def train(config, folder):
        folders.append(folder)
        return folder / shutil.copy(MODEL, folder)

    monkeypatch.setattr(stage, "_train", train)
    teacher._loaded.cache_clear()
    return folders


@pytest.mark.parametrize(
    ("owner", "name", "error", "message"),
    [
        (torch, "load", MemoryError(), "out of memory"),
        (torch, "load", RuntimeError("no kernel image"), "no kernel image"),
        (tarfile, "copyfileobj", OSError(errno.ENOSPC, "No space left"), "No space left"),
    ],
)
def test_a_sound_teacher_outlives_any_error(owner, name, error, message, trainings, monkeypatch):
    def fail(*arguments, **options):
        raise error

    with monkeypatch.context() as patch, pytest.raises(CmtbError, match=message):
        patch.setattr(owner, name, fail)
        Teacher(CONFIG).parse([("Vi", "läser")], "sv")
    assert Teacher(CONFIG).parse([("Vi", "läser")], "sv")[0].heads == (2, 0)
    assert len(trainings) == 1


def test_a_damaged_teacher_is_trained_again(trainings, caplog):
    path = stage.trained_archive(CONFIG)
    path.write_bytes(MODEL.read_bytes()[:-1])
    assert Teacher(CONFIG).parse([("Vi", "läser")], "sv")[0].heads == (2, 0)
    assert len(trainings) == 2 and "is damaged and is built again" in caplog.text


def test_a_user_s_damaged_model_is_reported_and_kept(write):
    path = write("model.tar.gz", MODEL.read_bytes()[:-1])
    with pytest.raises(DamagedArchive):
        Teacher(str(path)).parse([("Vi", "läser")], "sv")
    assert path.exists()


def test_a_missing_teacher_is_named(tmp_path):
    with pytest.raises(CmtbError, match="absent is missing"):
        Teacher(str(tmp_path / "absent")).parse([("a",)], "en")
