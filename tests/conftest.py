import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from cmtb_plugin.cli.main import main
from cmtb_plugin.corpus.conll import read_trees
from tests.support import ROOT, SMALL_NETWORK, TREEBANK, WINDOW

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """One cache for the whole run, no data of the user's, and no download."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CMTB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CMTB_DATA", str((ROOT / "fixtures" / "sample").resolve()))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("CMTB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cmtb(capsys):
    def cmtb(*arguments):
        capsys.readouterr()
        return Outcome(main(list(map(str, arguments))), *capsys.readouterr())

    return cmtb


@pytest.fixture(scope="session")
def trained(isolated, tmp_path_factory):
    """The folder of a run of the README's command on the sample, with a smaller network."""
    run = tmp_path_factory.mktemp("trained") / "run"
    command = ["allennlp", "train", "experiments/mix_sv.jsonnet", "-s", run]
    command += ["--include-package", "cmtb_plugin", "--overrides", SMALL_NETWORK]
    environment = {key: value for key, value in os.environ.items() if key != "CMTB_DATA"}
    finished = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr[-3000:]
    (run.parent / "output").write_text(finished.stdout + finished.stderr)
    return run


@pytest.fixture(scope="session")
def parser(trained):
    from cmtb_plugin import load_parser

    return load_parser(trained)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny, random BERT. It knows English words whole, and spells others."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = {word.lower() for tree in read_trees(TREEBANK) for word in tree.words} | set(letters)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words), *(f"##{x}" for x in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(len(pieces), 32, 3, 2, 32, max_position_embeddings=WINDOW + 4)
    BertModel(config).save_pretrained(folder)
    return folder
