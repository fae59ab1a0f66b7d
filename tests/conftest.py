import copy
import os
import sys
from typing import NamedTuple

import pytest
from filelock import FileLock
from hypothesis import settings

from cmtb_plugin.cli.main import main
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.startup import prepare_command
from tests.support import ROOT, SMALL_NETWORK, TREEBANK, WINDOW, run

prepare_command()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """The same folder in all the worker processes of a run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def once(shared_folder, isolated):
    """`once(name, build)` is a folder that the first worker to ask fills by `build(folder)`."""

    def once(name, build):
        folder, done = shared_folder / name, shared_folder / f"{name}.done"
        with FileLock(shared_folder / f"{name}.lock"):
            if not done.exists():
                folder.mkdir(exist_ok=True)
                build(folder)
                done.touch()
        return folder

    return once


@pytest.fixture(scope="session", autouse=True)
def isolated(shared_folder):
    """One cache for the whole run, no data of the user's, and no download."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CMTB_CACHE", str(shared_folder / "cache"))
        patch.setenv("CMTB_DATA", str((ROOT / "fixtures" / "sample").resolve()))
        patch.delenv("CMTB_TREEBANKS", raising=False)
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
def trained(once):
    """The folder of a run of the README's command on the sample, with a smaller network."""

    def train(folder):
        command = ["allennlp", "train", "experiments/mix_sv.jsonnet", "-s", folder / "run", "-f"]
        command += ["--include-package", "cmtb_plugin", "--overrides", SMALL_NETWORK]
        environment = {key: value for key, value in os.environ.items() if key != "CMTB_DATA"}
        finished = run(*command, cwd=ROOT, env=environment)
        assert finished.returncode == 0, finished.stderr[-3000:]
        (folder / "output").write_text(finished.stdout + finished.stderr)

    return once("trained", train) / "run"


@pytest.fixture(scope="session")
def parser(trained):
    from cmtb_plugin import load_parser

    return load_parser(trained)


@pytest.fixture
def exact_model(parser):
    """A copy of the trained model that computes in 32 bits, and may be changed."""
    from cmtb_plugin.network.precision import Precision

    model = copy.deepcopy(parser.model)
    model._precision = Precision("float32")
    return model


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
