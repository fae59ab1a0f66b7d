import pytest
import torch
import transformers

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.pretrained.loading import load_pretrained
from tests.pretrained.gpus import pretend_gpus


@pytest.fixture
def encoder(tmp_path):
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=8, intermediate_size=4, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("asked", "used"), [(None, "cuda:0"), ("cpu", "cpu"), ("cuda:1", "cuda:1")]
)
def test_a_model_goes_to_the_chosen_device(encoder, monkeypatch, asked, used):
    moves = []
    pretend_gpus(monkeypatch, 2)
    monkeypatch.setattr(torch.nn.Module, "to", lambda self, device: moves.append(device))
    with on_device(asked):
        assert not load_pretrained("AutoModel", str(encoder)).training
    assert moves == [used]


@pytest.mark.parametrize("loader", ["AutoConfig", "AutoTokenizer", "AutoModel"])
def test_a_newer_type_of_model_is_named_as_the_limit(write, loader):
    folder = write("config.json", '{"model_type": "modernbert"}').parent
    with pytest.raises(CmtbError, match=r"type, modernbert, is unknown.*\n.*do not upgrade"):
        load_pretrained(loader, str(folder))


@pytest.mark.parametrize("file", ["model.safetensors", "config.json"])
def test_a_damaged_model_gets_a_message(encoder, file):
    (encoder / file).write_text("cut")
    with pytest.raises(CmtbError, match=r"cannot load the model.*\nGive the name"):
        load_pretrained("AutoModel", str(encoder))


def test_a_name_may_pin_a_revision_of_the_hub_s_model(write, tmp_path):
    old, new = "a" * 40, "b" * 40
    write("models--own--bert/refs/main", new)
    for commit, layers in ((old, 1), (new, 2)):
        config = f'{{"model_type": "bert", "num_hidden_layers": {layers}}}'
        write(f"models--own--bert/snapshots/{commit}/config.json", config)
    folder = write("bert@home/config.json", '{"model_type": "bert", "num_hidden_layers": 3}').parent
    configs = [
        load_pretrained("AutoConfig", name, cache_dir=tmp_path, local_files_only=True)
        for name in (f"own/bert@{old}", "own/bert", str(folder))
    ]
    assert [config.num_hidden_layers for config in configs] == [1, 2, 3]
