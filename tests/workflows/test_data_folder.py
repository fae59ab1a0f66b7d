import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import CLEAN, SAMPLE

FILES = {
    "/UD_English-EWT/r2.16/en_ewt-ud-train.conllu": CLEAN,
    "/UD_English-EWT/r2.16/en_ewt-ud-dev.conllu": CLEAN,
    "/UD_Swedish-Talbanken/r2.0/sv-ud-test.conllu": CLEAN,
    "/UD_German-GSD/r2.16/de_gsd-ud-train.conllu": CLEAN,
}


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in FILES:
                return self.send_error(404)
            served.append(self.path)
            content = FILES[self.path].encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.wfile.write(content[:100] if "German" in self.path else content)

        def log_message(self, *arguments):
            pass

    served = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"--server=http://127.0.0.1:{server.server_port}", served
        server.shutdown()


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.glob("*/*"))


def test_treebanks_are_fetched_once_under_either_way_of_naming(cmtb, server, tmp_path, cache):
    flag, served = server
    for _ in range(2):
        cmtb("data", "fetch", tmp_path / "data", "UD_English-EWT", flag)
    cmtb("data", "fetch", tmp_path / "data", "Swedish-Talbanken", "--release=2.0", flag)
    assert names(tmp_path / "data") == ["en/dev.conllu", "en/train.conllu", "sv/test.conllu"]
    assert (tmp_path / "data/en/train.conllu").read_text() == CLEAN and len(served) == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [("UD_German-GSD", "closed early"), ("UD_French-GSD", "has no file"), ("../x", "no treebank")],
)
def test_a_failed_download_leaves_nothing(cmtb, server, tmp_path, cache, name, message):
    status, _, err = cmtb("data", "fetch", tmp_path / "data", name, server[0])
    assert status == 1 and message in err and not (tmp_path / "data").exists()
    assert all(path.suffix == ".lock" for path in cache.glob("downloads/*"))


def test_a_check_names_what_is_missing_or_inconsistent(cmtb, tmp_path):
    assert cmtb("data", "check", SAMPLE).out.count("ok ") == 4
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    (data / "sv/translations.txt").write_text("Hej\n")
    (data / "sv/bitext.en").unlink()
    status, out, _ = cmtb("data", "check", data)
    assert status == 1 and "has 1 lines but" in out and "bitext.en is missing" in out


def test_init_writes_a_config_for_any_pair_and_overwrites_nothing(cmtb, tmp_path):
    from allennlp.common import Params

    import cmtb_plugin.parser.plugin  # noqa: F401

    command = "init", tmp_path, "--lang=myv", "--source-lang=fi", "--translator", 'it\'s/a "model"'
    assert "multilingual" in cmtb(*command).err
    config = tmp_path / "experiments" / "fi_to_myv.jsonnet"
    reader = Params.from_file(config)["dataset_reader"]
    assert (reader["source_language"], reader["translator"]) == ("fi", command[-1])
    config.write_text("mine")
    assert cmtb(*command).status == 1 and config.read_text() == "mine"
