import gzip
import io
import os
import shutil
import sys

import pytest

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.data import adding
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.language import read_language
from cmtb_plugin.data.release import find_treebanks
from cmtb_plugin.errors import CmtbError
from tests.data.support import ENGLISH, GLOSSED, SWEDISH, WORDS
from tests.support import CLEAN, CLEAN_SWEDISH, SAMPLE, TREEBANK

PLACES = {
    "--train": ("en/train.conllu", CLEAN),
    "--source": ("sv/source.conllu", CLEAN),
    "--dev": ("sv/dev.conllu", CLEAN),
    "--test": ("sv/test.conllu", CLEAN),
    "--translations": ("sv/translations.txt", CLEAN_SWEDISH),
    "--text": ("sv/text.txt", CLEAN_SWEDISH),
    "--word-list": ("sv/dictionary.tsv", "heron\thäger\n"),
    "--glossed": ("sv/glossed.conllu", GLOSSED),
    "--model-labelled": ("sv/model-labelled.conllu", CLEAN),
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
    assert list(old.parent.iterdir()) == [old]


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
    pairs = read_language(tmp_path / "data", "wo").pairs
    assert {p: own[0].target for p, own in pairs.items()} == {"fr": ("benn",), "en": ("ñaar",)}


def test_more_of_a_kind_is_added_beside_what_is_there(add, write, tmp_path):
    def bitext(lines, *flags):
        sides = write("tale.en", lines.upper()), write("tale.wo", lines)
        outcome = add("--lang=wo", "--bitext", *sides, *flags)
        pairs = read_language(tmp_path / "data", "wo").pairs["en"]
        return outcome.status, "".join(pair.target[0] for pair in pairs)

    assert bitext("a\nb\n") == (0, "ab") and bitext("c\nd\ne\n") == (0, "abcde")
    assert bitext("c\nd\ne\n") == (0, "abcde") and bitext("f\n") == (0, "abfcde")
    # A text that mostly repeats one of them is its new version.
    assert bitext("c\nd\nx\n") == (1, "abfcde")
    assert bitext("c\nd\nx\n", "--replace") == (0, "abfcdx")
    assert bitext("a\nb\n", "--name=z") == (0, "abfcdxab")
    assert bitext("y\n", "--name=z") == (1, "abfcdxab")
    assert len(DataFolder(tmp_path / "data", "wo").bitext()) == 4


def test_parallel_text_may_be_one_file(add, write, tmp_path):
    assert add("--lang=wo", "--bitext", write("both", "two ||| ñaar\n")).status == 0
    assert (tmp_path / "data/wo/bitext.wo").read_text() == "ñaar\n"


def test_a_side_of_trees_keeps_them(add, write, tmp_path):
    add("--lang=sv", "--bitext", write("a.conllu", CLEAN), write("b", CLEAN_SWEDISH))
    assert read_language(tmp_path / "data", "sv").pairs["en"][0].source_tree.heads == (2, 3, 0)


def test_a_word_list_keeps_its_pivot(add, write, tmp_path):
    add("--lang=wo", "--source-lang=fr", "--word-list", write("list", "chat\tmuus\n"))
    assert list(read_language(tmp_path / "data", "wo").entries) == ["fr"]


def test_a_full_disk_leaves_both_sides_as_they_were(add, write, tmp_path, monkeypatch):
    add("--lang=wo", "--bitext", write("a", "one\n"), write("b", "benn\n"))
    synced = []

    def fsync(descriptor):
        synced.append(descriptor)
        if len(synced) > 1:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    home = tmp_path / "data/wo"
    with pytest.raises(CmtbError, match=r"bitext\.wo: No space"):
        adding.store({home / "bitext.en": ["two"], home / "bitext.wo": ["ñaar"]}, replacing=True)
    assert [path.read_text() for path in sorted(home.iterdir())] == ["one\n", "benn\n"]


SWAPPED = [f"{b}\t{a}" for a, b in WORDS]
FAULTS = [
    ("--bitext", {"bitext.en": ENGLISH, "bitext.sv": SWEDISH[::-1]}, "misaligned from about line"),
    ("--bitext", {"bitext.en": ENGLISH, "bitext.sv": ENGLISH}, "mostly the same text"),
    ("--bitext", {"bitext.en": SWEDISH, "bitext.sv": ENGLISH}, "not swapped"),
    ("--bitext", {"bitext.en": ENGLISH, "bitext.sv": SWEDISH[1:]}, "has 319 lines but"),
    ("--text", {"text.txt": ENGLISH}, "looks like English"),
    ("--text", {"text.txt": [" "]}, "holds no text"),
    ("--text", {"text.txt": ['<?xml version="1.0"?>', "<a>Hej</a>"]}, "is XML"),
    ("--text", {"text.txt": ["\\id MRK", "\\c 1", "\\v 1 Hej"]}, "is a USFM book"),
    ("--text", {"text.txt": [CLEAN]}, "is CoNLL-U"),
    ("--word-list", {"dictionary.tsv": SWAPPED}, "columns swapped"),
    ("--glossed", {"glossed.conllu": [CLEAN]}, "holds no gloss"),
    ("--model-labelled", {"model-labelled.conllu": [GLOSSED]}, "no word with a HEAD"),
    ("--model-labelled", {"model-labelled.conllu": [CLEAN.replace("\t0\t", "\t1\t")]}, "cycle"),
]


@pytest.mark.parametrize(("flag", "files", "message"), FAULTS)
def test_adding_checking_and_training_refuse_alike(
    add, cmtb, write, tmp_path, flag, files, message
):
    paths = [write(f"made/sv/{name}", "\n".join(lines) + "\n") for name, lines in files.items()]
    status, _, err = add("--lang=sv", flag, *paths)
    assert status == 1 and message in err and not (tmp_path / "data").exists()
    assert any(str(path) in err for path in paths)
    status, out, _ = cmtb("data", "check", tmp_path / "made")
    assert status == 1 and message in out
    with pytest.raises(CmtbError, match=message):
        read_language(tmp_path / "made", "sv")


def test_swapped_sides_are_found_by_the_languages_other_text(add, write):
    add("--lang=sv", "--text", write("text", "\n".join(SWEDISH)))
    other = "\n".join(ENGLISH).translate(str.maketrans("aeiou", "eioua"))
    sides = write("a", "\n".join(SWEDISH)), write("b", other)
    assert "not swapped" in add("--lang=sv", "--source-lang=qaa", "--bitext", *sides).err
    assert add("--lang=sv", "--source-lang=qaa", "--bitext", *sides[::-1]).status == 0


def test_translations_are_counted_against_the_trees_that_come_with_them(add, write):
    flags = "--lang=sv", "--train", write("trees", CLEAN), "--translations"
    assert "has 1 lines but" in add(*flags, write("lines", "Hej\n")).err
    assert "given twice" in add(*flags, "a", "--translations", "b").err


def test_parallel_text_that_is_too_small_is_named_at_once(add, cmtb, write, tmp_path):
    assert "too small" in add("--lang=wo", "--bitext", write("a", "one"), write("b", "benn")).err
    assert "too small" in cmtb("data", "check", tmp_path / "data").out


def test_a_check_finds_a_source_treebank_that_is_cut(cmtb, write, tmp_path):
    write("ud/UD_English-X/en_x-ud-train.conllu", TREEBANK.read_text() * 3 + CLEAN[:70])
    status, out, _ = cmtb("data", "check", tmp_path)
    assert status == 1 and "en_x-ud-train.conllu, line" in out


def test_a_check_writes_the_gloss_labels_and_keeps_the_users_edits(add, cmtb, write, tmp_path):
    add("--lang=sv", "--glossed", write("one/a.conllu", GLOSSED).parent)
    assert "wrote 2 gloss labels" in cmtb("data", "check", tmp_path / "data").out
    sheet = tmp_path / "data/sv/gloss-labels.tsv"
    edited = sheet.read_text().replace("Tense=Past", "Tense=Pqp").rstrip("\n") + "\tmy note\n"
    sheet.write_text(edited)
    more = GLOSSED.replace("Katten", "Vi").replace("cat-XYZ", "1PL")
    add("--lang=sv", "--glossed", write("b.conllu", more))
    assert "wrote 1 gloss labels" in cmtb("data", "check", tmp_path / "data").out
    assert sheet.read_text().startswith(edited + "PL\t")
    assert read_language(tmp_path / "data", "sv").gloss_table.read("PST").features == ("Tense=Pqp",)
    sheet.write_text("label;tag\nPST;verbish\n")
    assert "line 2: VERBISH is no tag" in cmtb("data", "check", tmp_path / "data").out


def test_shared_texts_and_treebanks_are_added_and_checked(add, cmtb, write, tmp_path):
    for code in ("wo", "fr", "de"):
        add("--lang", code, "--multi", "tale", write("side", f"{code}\n"))
    write("UD_Wolof-X/README.md", "License: CC BY-NC 4.0\n")
    write("UD_Wolof-X/wo_x-ud-test.conllu", CLEAN)
    add("--ud", write("UD_Wolof-X/wo_x-ud-train.conllu", CLEAN).parent)
    (treebank,) = find_treebanks(tmp_path / "data/ud")
    assert treebank.non_commercial and not list(tmp_path.glob("data/ud/*/*test*"))
    status, out, _ = cmtb("data", "check", tmp_path / "data", "--lang=wo")
    assert status == 0 and "with German, French in multi/tale" in out
    assert "will use a text in many languages. " in out and "(--word-list)" in out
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


def test_a_check_writes_nothing_to_a_write_protected_folder(cmtb, write, tmp_path):
    home = write("sv/glossed.conllu", GLOSSED).parent
    home.chmod(0o555)
    status, out, _ = cmtb("data", "check", tmp_path)
    assert status == 0 and "read-only" in out and len(list(home.iterdir())) == 1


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
