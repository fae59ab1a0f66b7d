import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import archive
from tests.support import DEV, FORMATS


@pytest.mark.parametrize(("flags", "number"), [([], 0), (["cpu"], -1), (["cuda:1"], 1)])
@pytest.mark.parametrize(
    "command", [["parse", DEV], ["suggest", DEV], ["review", DEV], ["serve", "--port", 0]]
)
def test_a_command_loads_its_model_onto_the_device(command, flags, number, cmtb, monkeypatch):
    def stop(path, cuda_device):
        raise CmtbError(f"loading onto {cuda_device}.")

    monkeypatch.setattr(archive, "load_archive", stop)
    monkeypatch.setattr("cmtb_plugin.pretrained.devices._count_gpus", lambda: 2)
    monkeypatch.setattr("cmtb_plugin.pretrained.devices._runs", lambda gpu: True)
    name, *rest = command
    outcome = cmtb(name, FORMATS / "model-1.tar.gz", *rest, *(f"--device={x}" for x in flags))
    assert f"loading onto {number}." in outcome.err
