import gzip
import io
import os
import shutil
import sys

import pytest

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.release import find_treebanks
from cmtb_plugin.data.resources import find_resources
from tests.support import CLEAN, CLEAN_SWEDISH, SAMPLE, TREEBANK

PLACES = {
    "--train": ("en/train.conllu", CLEAN),
    "--source": ("sv/source.conllu", CLEAN),
    "--dev": ("sv/dev.conllu", CLEAN),
    "--test": ("sv/test.conllu", CLEAN),
    "--translations": ("sv/translations.txt", CLEAN_SWEDISH),
    "--text": ("sv/text.txt", CLEAN_SWEDISH),
    "--word-list": ("sv/dictionary.tsv", "heron\thäger\n"),
}


@pytest.fixture
def add(cmtb, tmp_path):
    return lambda *arguments: cmtb("data", "add", tmp_path / "data", *arguments)


@pytest.mark.parametrize("flag", PLACES)
@pytest.mark.parametrize("way", ["pipe", "standard input"])
def test_an_input_that_can_be_read_only_once_arrives_whole(add, tmp_path, monkeypatch, flag, way):
    place, content = PLACES[flag]
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert add("--lang=sv", flag, f"/dev/fd/{reading}" if way == "pipe" else "-").status == 0
    os.close(reading)
    assert (tmp_path / "data" / place).read_text() == content


@pytest.mark.parametrize("flag", PLACES)
def test_other_content_is_replaced_only_on_request(add, write, flag):
    place, content = PLACES[flag]
    old = write(f"data/{place}.gz", gzip.compress(b"mine\n"))
    arguments = "--lang=sv", flag, write("new", content)
    assert "--replace" in add(*arguments).err and gzip.decompress(old.read_bytes()) == b"mine\n"
    assert add("--lang=sv", flag, write("empty", ""), "--replace").status == 1
    assert add(*arguments, "--replace").status == 0 and add(*arguments).status == 0
    assert gzip.decompress(old.read_bytes()).decode() == content


@pytest.mark.parametrize("sources", [("en", "fr", "nb"), ("fr", "nb", "en")])
def test_each_pair_of_languages_has_its_own_place(add, cmtb, write, tmp_path, sources):
    for code in sources:
        outcome = add(
            "--lang=wol", f"--source-lang={code}",
            "--bitext", write("a", f"{code}\n"), write("b", f"wo of {code}\n"),
            "--source", write("c", CLEAN.replace("heron", code)),
            "--translations", write("d", f"{code}\n" * 3),
        )  # fmt: skip
        assert outcome.status == 0
    for code in sources:
        folder = DataFolder(tmp_path / "data", "wo", code)
        ((source, target),) = folder.bitext()
        assert (source.read_text(), target.read_text()) == (f"{code}\n", f"wo of {code}\n")
        assert f"\t{code}\t" in folder.treebank().read_text()
        assert folder.translations().read_text() == f"{code}\n" * 3
    add("--source-lang=fr", "--train", write("c", CLEAN))
    status, out, _ = cmtb("data", "check", tmp_path / "data")
    assert status == 0 and "pairs with French in wo/fr/bitext" in out and " fr: " not in out


def test_english_is_added_beside_a_pivot_that_lies_in_the_targets_own_folder(add, write, tmp_path):
    write("data/wo/bitext.fr", "un\n"), write("data/wo/bitext.wo", "benn\n")
    assert add("--lang=wo", "--bitext", write("a", "two\n"), write("b", "ñaar\n")).status == 0
    texts = find_resources(tmp_path / "data", "wo").parallel
    assert {t.pivot: t.files[1].read_text() for t in texts} == {"fr": "benn\n", "en": "ñaar\n"}


def test_shared_texts_and_treebanks_are_added_and_checked(add, cmtb, write, tmp_path):
    for code in ("wo", "fr", "de"):
        add("--lang", code, "--multi", "tale", write("side", f"{code}\n"))
    write("UD_Wolof-X/README.md", "License: CC BY-NC 4.0\n")
    write("UD_Wolof-X/wo_x-ud-test.conllu", CLEAN)
    add("--ud", write("UD_Wolof-X/wo_x-ud-train.conllu", CLEAN).parent)
    (treebank,) = find_treebanks(tmp_path / "data/ud")
    assert treebank.non_commercial and not list(tmp_path.glob("data/ud/*/*test*"))
    status, out, _ = cmtb("data", "check", tmp_path / "data", "--lang=wo")
    assert status == 0 and "with 2 languages in multi/tale" in out
    assert "will use parallel text. " in out and "(--word-list)" in out
    assert "UD_Wolof-X is a treebank of the target language" in out
    assert "cannot name a text" in add("--lang=wo", "--multi", "../x", "-").err


def test_a_check_names_what_is_missing_or_inconsistent(cmtb, tmp_path):
    assert cmtb("data", "check", SAMPLE).out.count("ok ") == 4
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    (data / "sv/translations.txt").write_text("Hej\n")
    (data / "sv/dictionary.tsv").write_text("a\tb\tc\n")
    status, out, _ = cmtb("data", "check", data)
    assert status == 1 and "has 1 lines but" in out and "dictionary.tsv, line 1" in out
    texts = (tree.text for tree in read_trees(TREEBANK))
    (data / "sv/translations.txt").write_text("".join(f"{text}\tHej\n" for text in texts))
    assert "the source sentences in a column" in cmtb("data", "check", data).out
    (data / "sv/bitext.en").unlink()
    assert "bitext.en is missing" in cmtb("data", "check", data).out


@pytest.mark.parametrize(("shift", "doubt"), [(0, "mostly the same"), (7, "seem misaligned")])
def test_a_check_doubts_parallel_text_that_is_no_translation(cmtb, tmp_path, shift, doubt):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    lines = (data / "sv" / ("bitext.sv" if shift else "bitext.en")).read_text().splitlines(True)
    (data / "sv/bitext.sv").write_text("".join(lines[shift:] + lines[:shift]))
    assert doubt in cmtb("data", "check", data).out


def test_init_writes_a_config_for_any_pair_and_overwrites_nothing(cmtb, tmp_path):
    from allennlp.common import Params

    import cmtb_plugin.parser.plugin  # noqa: F401

    command = "init", tmp_path, "--lang=myv", "--source-lang=fi", "--translator", 'it\'s/a "model"'
    assert "allennlp train experiments/fi_to_myv.jsonnet" in cmtb(*command).err
    config = tmp_path / "experiments" / "fi_to_myv.jsonnet"
    reader = Params.from_file(config)["dataset_reader"]
    assert (reader["source_language"], reader["translator"]) == ("fi", command[-1])
    config.write_text("mine")
    assert cmtb(*command).status == 1 and config.read_text() == "mine"
