"""Where the models of a training go, on a machine that seems to have two GPUs."""

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import archive, teacher
from cmtb_plugin.pretrained import devices, loading
from cmtb_plugin.translation import hugging_face
from tests.parser.command import config_of
from tests.support import CLEAN, CLEAN_SWEDISH, FORMATS, SAMPLE

MODEL = str(FORMATS / "model-1.tar.gz")
READERS = ["code_mixed", "partly_projected", "taught"]


@pytest.fixture
def asked(cache, monkeypatch):
    """The devices that teachers and pretrained models are asked onto. All stay on the CPU."""
    asked = []

    def note():
        asked.append(devices.chosen_device())
        return "cpu"

    monkeypatch.setattr(devices, "_count_gpus", lambda: 2)
    monkeypatch.setattr(devices, "_runs", lambda gpu: True)
    for module in (archive, loading):
        monkeypatch.setattr(module, "chosen_device", note)
    teacher._loaded.cache_clear()
    return asked


def read(path, **keys):
    keys = {"type": "code_mixed", "language": "sv", "lexicon": None, **keys}
    return list(DatasetReader.from_params(Params(keys)).read(path))


@pytest.mark.parametrize("kind", READERS)
def test_a_reader_s_teacher_runs_on_its_device(kind, asked):
    keys = {"type": kind, "teacher": MODEL} | ({} if kind == "taught" else {"aligner": "ibm1"})
    for sentences, device in enumerate([None, "cpu", "cuda:1"], 10):
        read(SAMPLE, sentences=sentences, device=device, **keys)
    assert asked == ["cuda:0", "cpu", "cuda:1"]


@pytest.mark.parametrize("device", ["cpu", "cuda:1"])
@pytest.mark.parametrize("aligner", ["encoder", "hmm"])
def test_so_does_its_aligner_s_encoder(aligner, device, asked, encoder, write):
    keys = {"aligner": {"type": aligner, "encoder": str(encoder)}, "device": device}
    read(write("en.conllu", CLEAN), translations=str(write("sv", CLEAN_SWEDISH)), **keys)
    assert set(asked) == {device}


@pytest.mark.parametrize("device", ["cpu", "cuda:1"])
def test_so_does_its_translator(device, asked, write, monkeypatch):
    def translate(self, sentences, languages):
        asked.append(hugging_face.chosen_device())
        return sentences

    monkeypatch.setattr(hugging_face.HuggingFace, "translate", translate)
    read(write("en.conllu", CLEAN), translator={"model": "own"}, aligner="ibm1", device=device)
    assert asked == [device]


def test_a_model_is_built_on_the_cpu_whatever_it_starts_from(asked, encoder, tmp_path):
    for name, start in [("first", "null"), ("second", repr(str(tmp_path / "first")))]:
        call = f"""cmtb.config('en', 'src', 'encoder', steps=1, encoder={str(encoder)!r},
            start={start}) + {{trainer+: {{num_epochs: 1, cuda_device: -1}}}}"""
        train_model(Params.from_file(config_of(call, tmp_path)), tmp_path / name)
    assert set(asked) == {"cpu"}


@pytest.mark.parametrize("kind", READERS)
def test_a_device_is_checked_only_on_reading_so_that_a_model_loads_anywhere(kind):
    keys = {"type": kind, "language": "sv", "teacher": MODEL, "device": "cuda:99"}
    reader = DatasetReader.from_params(Params(keys))
    with pytest.raises(CmtbError, match="cuda:99 was asked for"):
        next(reader.read(SAMPLE))
