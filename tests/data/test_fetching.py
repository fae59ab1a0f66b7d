"""The server names its files as UD's repositories do."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from requests.adapters import Retry

from cmtb_plugin.catalogue.treebanks import default_sources
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.data.release import find_treebanks
from tests.support import CLEAN

CUT_SHORT = "/UD_German-GSD/r2.9/de_gsd-ud-train.conllu"


@pytest.fixture
def files():
    return {}


@pytest.fixture
def serve(files):
    def serve(folder, stem, splits, readme=None):
        """Each file is one tree, whose word is its name. No blank line ends it."""
        for split in splits.split():
            row = f"1\t{stem}-{split}\t_\tX\t_\t_\t0\troot\t_\t_\n"
            files[f"/{folder}/{stem}-ud-{split}.conllu"] = row
        if readme:
            files[f"/{folder}/README.md"] = readme

    return serve


@pytest.fixture
def fetch(cmtb, files, tmp_path, cache, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in files:
                return self.send_error(404)
            if statuses := files.get("busy"):
                self.send_response(statuses.pop())
                self.send_header("Retry-After", "0")
                return self.end_headers()
            content = files[self.path].encode()
            self.send_response(200)
            if self.path != CUT_SHORT:
                assert "gzip" in self.headers["Accept-Encoding"]
                content = gzip.compress(content)
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.wfile.write(content[:100] if self.path == CUT_SHORT else content)

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(Retry, "get_backoff_time", lambda _: 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        flag = f"--server=http://127.0.0.1:{server.server_port}"
        yield lambda *arguments: cmtb("data", "fetch", tmp_path / "data", flag, *arguments)
        server.shutdown()


def words(path):
    return [tree.words[0] for tree in read_trees(path)]


def test_a_treebank_is_stored_once(fetch, files, tmp_path, cache):
    files["/UD_English-EWT/r2.16/en_ewt-ud-train.conllu"] = CLEAN
    assert "has no dev and no test set" in fetch("UD_English-EWT").err
    assert fetch("English-EWT").status == 0 and not cache.exists()
    assert (tmp_path / "data/en/train.conllu").read_text() == CLEAN


def test_a_busy_server_is_asked_again_but_not_for_ever(fetch, serve, files):
    serve("UD_English-EWT/r2.16", "en_ewt", "train")
    files["busy"] = [429, 500, 502, 503]
    assert fetch("English-EWT").status == 0
    files["busy"] = [503] * 20
    status, _, err = fetch("English-EWT")
    assert status == 1 and "503" in err and files["busy"]


def test_a_second_run_fetches_only_the_sources_that_lack(fetch, serve, files, tmp_path):
    serve("UD_English-EWT/r2.16", "en_ewt", "train", "License: CC BY-SA 4.0\n")
    fetch("--sources", "English-EWT")
    files.clear()
    serve("UD_Basque-BDT/r2.16", "eu_bdt", "train", "License: CC BY-NC-SA 3.0\n")
    status, _, err = fetch("--sources", "English-EWT", "Basque-BDT")
    assert status == 0 and "Left out" not in err and len(find_treebanks(tmp_path / "data/ud")) == 2


def test_the_test_sets_of_release_2_0_have_a_tag_of_their_own(fetch, serve, tmp_path):
    serve("UD_Swedish-Talbanken/r2.0", "sv", "train dev")
    serve("UD_Swedish-Talbanken/r2.0-test", "sv", "train dev test")
    assert "--release 2.0-test" in fetch("UD_Swedish-Talbanken", "--release=2.0").err
    assert "has no" not in fetch("UD_Swedish-Talbanken", "--release=2.0-test").err
    assert words(tmp_path / "data/sv/test.conllu") == ["sv-test"]


@pytest.mark.parametrize(
    ("name", "stem", "parts"),
    [
        ("UD_German-HDT", "de_hdt", "a-1 a-2 b-1 b-2"),
        ("UD_German-HDT", "de_hdt", "a b"),
        ("UD_Russian-SynTagRus", "ru_syntagrus", "a b c"),
        ("UD_Russian-Taiga", "ru_taiga", "a b c d e"),
        ("UD_Czech-PDT", "cs_pdt", "c l m v"),
        ("UD_Czech-PDTC", "cs_pdtc", "ca ct ft la lt ma mt st va wt0 wt1 wt2"),
    ],
)
def test_parts_are_joined_in_order_and_none_may_lack(
    fetch, serve, files, tmp_path, name, stem, parts
):
    splits = [f"train-{part}" for part in parts.split()]
    serve(f"{name}/r2.16", stem, " ".join(splits[:-1]) + " dev test")
    assert f"{splits[-1]}.conllu is missing" in fetch(name).err
    serve(f"{name}/r2.16", stem, splits[-1])
    assert fetch(name).status == 0
    assert words(tmp_path / "data" / stem[:2] / "train.conllu") == [f"{stem}-{s}" for s in splits]


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("UD_Greek-GDT", "el_gdt"),
        ("UD_North_Sami-Giella", "sme_giella"),
        ("UD_Odia-ODTB", "or_odtb"),
        ("UD_Madi-Jarawara", "jaa_jarawara"),
        ("UD_Kurmanji-MG", "kmr_mg"),
        ("UD_South_Levantine_Arabic-MADAR", "ajp_madar"),
    ],
)
def test_a_name_gives_uds_own_code(fetch, serve, tmp_path, name, stem):
    serve(f"{name}/r2.16", stem, "test")
    fetch(name)
    assert words(tmp_path / "data" / stem.split("_")[0] / "test.conllu") == [f"{stem}-test"]


def test_a_second_treebank_is_joined_or_refused(fetch, serve, tmp_path):
    serve("UD_English-EWT/r2.16", "en_ewt", "train test")
    serve("UD_English-GUM/r2.16", "en_gum", "train")
    serve("UD_English-PUD/r2.16", "en_pud", "test")
    train, test = tmp_path / "data/en/train.conllu", tmp_path / "data/en/test.conllu"
    fetch("UD_English-EWT", "UD_English-GUM", "English-EWT")
    assert words(train) == ["en_ewt-train", "en_gum-train"]
    assert fetch("UD_English-PUD").status == 1 and words(test) == ["en_ewt-test"]
    assert fetch("UD_English-PUD", "--replace").status == 0 and words(test) == ["en_pud-test"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("UD_German-GSD", "closed early"), ("UD_French-GSD", "has no file"), ("../x", "no treebank")],
)
def test_a_failed_download_leaves_nothing(fetch, files, tmp_path, name, message):
    files[CUT_SHORT] = CLEAN
    status, _, err = fetch(name, "--release=2.9")
    assert status == 1 and message in err and not (tmp_path / "data").exists()


def test_sources_are_laid_out_as_a_release_with_their_licences(fetch, serve, tmp_path):
    serve("UD_English-EWT/r2.16", "en_ewt", "train dev", "License: CC BY-SA 4.0\n")
    serve("UD_Basque-BDT/r2.16", "eu_bdt", "train", "License: CC BY-NC-SA 3.0\n")
    assert "NC" not in default_sources()["UD_Danish-DDT"]
    serve("UD_Danish-DDT/r2.16", "da_ddt", "train", "License: CC BY-NC 4.0\n")
    status, _, err = fetch("--sources", "--commercial")
    release = tmp_path / "data/ud"
    assert status == 0 and err.count("Left out") == len(default_sources()) - 1
    assert sorted(path.name for path in release.glob("*/*")) == [
        "README.md",
        "en_ewt-ud-train.conllu",
    ]
    fetch("--sources", "UD_Basque-BDT")
    found = [(treebank.language, treebank.non_commercial) for treebank in find_treebanks(release)]
    assert found == [("eu", True), ("en", False)]
    assert "from before: UD_Basque-BDT" in fetch("--sources", "--commercial", "English-EWT").err
    assert "no treebank was fetched" in fetch("--sources", "UD_French-GSD").err
