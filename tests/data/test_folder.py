import pytest

from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.language import find_resources, resource_files
from cmtb_plugin.data.release import find_treebanks
from cmtb_plugin.errors import CmtbError
from tests.support import CLEAN


@pytest.fixture
def lay_out(write, tmp_path):
    def lay_out(names):
        for name in names.split():
            write(name, CLEAN if "conllu" in name else "a\nb\nc\n")
        return tmp_path

    return lay_out


def test_english_trees_and_translations_serve_no_other_source(lay_out):
    root = lay_out("en/train.conllu de/train.conllu sv/train.conllu")
    lay_out("sv/source.conllu sv/translations.txt")
    assert DataFolder(root, "sv").treebank() == root / "sv/source.conllu"
    for source in ("de", "sv"):
        folder = DataFolder(root, "sv", source)
        assert (folder.treebank(), folder.translations()) == (root / source / "train.conllu", None)


@pytest.mark.parametrize(
    ("names", "trees"),
    [
        ("fi/train.conllu", "fi/train.conllu"),
        ("myv/source.conllu", "myv/source.conllu"),
        ("myv/source.conllu fi/train.conllu", "myv/source.conllu"),
        ("myv/source.conllu myv/bitext.fi myv/bitext.myv en/train.conllu", "myv/source.conllu"),
    ],
)
def test_a_folder_may_be_made_for_another_source_than_english(lay_out, names, trees):
    root = lay_out(f"myv/translations.txt {names}")
    folder = DataFolder(root, "myv", "fi")
    assert (folder.treebank(), folder.translations()) == (
        root / trees,
        root / "myv/translations.txt",
    )


def test_translations_belong_to_the_treebank_of_their_length(lay_out, write):
    root = lay_out("fi/train.conllu myv/translations.txt")
    write("en/train.conllu", CLEAN * 2)
    assert [trees.folder.source_language for trees in find_resources(root, "myv")] == ["fi"]


def test_any_code_of_a_language_names_its_folder_and_files(lay_out):
    root = lay_out("eng/train.conllu deu/bitext.eng deu/bitext.deu deu/test.conllu")
    folder = DataFolder(root, "de")
    assert folder.treebank() == root / "eng/train.conllu"
    assert folder.bitext() == [(root / "deu/bitext.eng", root / "deu/bitext.deu")]
    assert folder.find("de/test.conllu") == root / "deu/test.conllu"
    lay_out("de/text.txt")
    with pytest.raises(CmtbError, match="are one language"):
        find_resources(root, "de")


def test_resources_are_all_but_the_trees_to_score_on(lay_out):
    used = """en/train.conllu sme/translations.txt sme/bitext.en sme/bitext.sme.gz
        sme/old.bitext.en sme/old.bitext.sme sme/nb/bitext.nb sme/nb/bitext.sme multi/tale.fi
        multi/tale.se sme/text.txt sme/dictionary.tsv"""
    root = lay_out(f"{used} sme/dev.conllu sme/test.conllu sme/bitext.origin multi/other.fi")
    lay_out("sme/links-dev.en sme/links-dev.sme sme/text.txt.bak sme/text-old.txt")
    assert resource_files(root, "sme") == [root / name for name in used.split()]
    assert find_resources(root / "absent", "sme") == []


@pytest.mark.parametrize("name", ["wo/bitext.wo", "wo/bitext.fr", "wo/fr/bitext.wo"])
def test_a_side_without_the_other_is_an_error(lay_out, name):
    with pytest.raises(CmtbError, match="needs its other side"):
        find_resources(lay_out(name), "wo")


def test_a_release_gives_the_training_trees_that_have_words(lay_out, write):
    root = lay_out(
        """v2/UD_German-HDT/de_hdt-ud-train-b-1.conllu v2/UD_German-HDT/de_hdt-ud-train-a-2.conllu
        v2/UD_German-HDT/de_hdt-ud-dev.conllu v2/UD_Thai-PUD/th_pud-ud-test.conllu
        v2/UD_English-ESL/en_esl-ud-train.conllu v2/UD_English-ESL/en_esl-ud-train.txt
        v2/UD_Norwegian-Nynorsk/no_nynorsk-ud-train.conllu.gz"""
    )
    write("v2/UD_English-ESL/README.md", "License: CC BY-SA 4.0\nIncludes text: no\n")
    write("v2/UD_German-HDT/README.txt", "\ufeffLicense: CC BY-NC-SA 4.0 \r\nGenre: news\r\n")
    german, nynorsk = find_treebanks(root)
    assert [path.stem[-3:] for path in german.files] == ["a-2", "b-1"]
    assert (german.licence, german.non_commercial) == ("CC BY-NC-SA 4.0", True)
    assert (nynorsk.language, nynorsk.licence, nynorsk.non_commercial) == ("nn", None, False)
