import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
import transformers

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.pretrained.loading import load_pretrained
from tests.pretrained.gpus import pretend_gpus
from tests.support import ROOT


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


class Hub(BaseHTTPRequestHandler):
    """Redirects to a relative address, as the Hugging Face Hub does."""

    COMMIT = "a" * 40
    FILES = ("config.json", "source.spm", "pytorch_model.bin", "tf_model.h5", "onnx/config.json")

    def do_GET(self):
        body, status, headers = b"content", 200, {"X-Repo-Commit": self.COMMIT}
        if self.path.startswith("/api/models/"):
            files = [{"rfilename": name} for name in self.FILES]
            body = json.dumps({"id": "a/b", "sha": self.COMMIT, "siblings": files}).encode()
        elif not self.path.startswith("/api/resolve-cache/"):
            status, headers = 307, {"Location": "/api/resolve-cache" + self.path}
        self.send_response(status)
        tag = hashlib.sha1(self.path.encode()).hexdigest()
        for name, value in (headers | {"ETag": tag, "Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


# transformers 4.20.1, which loads a folder but fails on the Hub's redirect.
OLD_TRANSFORMERS = """
import os, sys
from unittest.mock import Mock

def from_pretrained(place):
    print(*sorted(os.listdir(place)))
    return Mock()

old = sys.modules["transformers"] = Mock(__version__="4.20.1")
old.utils.is_offline_mode.return_value = False
old.AutoConfig.from_pretrained = old.AutoModel.from_pretrained = from_pretrained

from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.pretrained.loading import load_pretrained

with on_device("cpu"):
    load_pretrained("AutoConfig", "a/b")
    load_pretrained("AutoModel", "a/b")
"""


def test_a_model_is_downloaded_for_a_transformers_that_cannot(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "*"}
        finished = subprocess.run(
            [sys.executable, "-c", OLD_TRANSFORMERS],
            cwd=ROOT,
            env=environment | {"HF_HOME": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert finished.stdout.splitlines() == [
        "config.json source.spm",
        "config.json pytorch_model.bin source.spm",
    ], finished.stderr
