import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.pretrained.devices import chosen_device, gpu_number, on_device
from tests.pretrained.gpus import pretend_gpus
from tests.support import SAMPLE, TRANSLATIONS, TREEBANK


@pytest.mark.parametrize(("gpus", "device"), [(0, "cpu"), (2, "cuda:0")])
def test_the_default_is_the_first_gpu_if_there_is_one(monkeypatch, gpus, device):
    pretend_gpus(monkeypatch, gpus)
    assert chosen_device() == device


@pytest.mark.parametrize(
    ("capabilities", "device"),
    [([(6, 1)], "cpu"), ([(9, 0)], "cpu"), ([(7, 0), (7, 5)], "cuda:1"), ([(13, 0)], "cuda:0")],
)
def test_a_gpu_without_kernels_is_passed_over(monkeypatch, capabilities, device):
    pretend_gpus(monkeypatch, len(capabilities), capabilities)
    assert chosen_device() == device
    if device != "cuda:0":
        with pytest.raises(CmtbError, match="no code for the kind of GPU"), on_device("cuda"):
            pass


def test_a_choice_holds_inside_its_block_only(monkeypatch):
    pretend_gpus(monkeypatch, 2)
    with on_device("cpu"):
        with on_device(None):
            assert gpu_number(chosen_device()) == -1
        with pytest.raises(KeyError), on_device("cuda:1"):
            assert gpu_number(chosen_device()) == 1
            raise KeyError
        assert chosen_device() == "cpu"
    assert chosen_device() == "cuda:0"


@pytest.mark.parametrize(
    ("gpus", "name", "message"),
    [
        *[(1, name, "unknown device") for name in ("gpu", "", "0", "cuda:-1", "cuda:", "CPU")],
        (0, "cuda", "finds no GPU.\nThe choices here are: cpu."),
        (1, "cuda:1", "finds no such GPU.\nThe choices here are: cpu, cuda:0."),
    ],
)
def test_a_device_that_is_not_there_is_refused(monkeypatch, gpus, name, message):
    pretend_gpus(monkeypatch, gpus)
    with pytest.raises(CmtbError, match=message), on_device(name):
        pass


@pytest.mark.parametrize(
    "command",
    [
        ("translate", TREEBANK, "--lang=de"),
        ("align", TREEBANK, TRANSLATIONS),
        ("experiment", "results", "--data", SAMPLE),
    ],
)
def test_commands_take_a_device(cmtb, monkeypatch, tmp_path, command):
    pretend_gpus(monkeypatch, 0)
    monkeypatch.chdir(tmp_path)
    status, _, err = cmtb(*command, "--device=cuda")
    assert status == 1 and "finds no GPU" in err
