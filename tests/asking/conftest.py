import threading

import pytest

from cmtb_plugin.corpus.conll import read_annotated
from tests.asking.stand_in import StandIn
from tests.support import SAMPLE


@pytest.fixture
def folder(write, tmp_path):
    """The home of Swedish, in a data folder with thirty sentence pairs."""
    for side in ("en", "sv"):
        lines = (SAMPLE / "sv" / f"bitext.{side}").read_text("utf-8").splitlines(True)
        write(f"data/sv/bitext.{side}", "".join(lines[:30]))
    return tmp_path / "data" / "sv"


@pytest.fixture
def ask(cmtb, folder):
    return lambda *flags: cmtb("ask", folder.parent, "--lang=sv", *flags)


@pytest.fixture
def labelled(folder):
    path = folder / "model-labelled.conllu"
    return lambda: read_annotated(path) if path.exists() else []


@pytest.fixture
def start_server():
    servers = []

    def start_server():
        servers.append(server := StandIn())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return server

    yield start_server
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def ask_server(ask, server):
    return lambda *flags: ask("--server", server.url, "--model=tutor", "--jobs=1", *flags)
