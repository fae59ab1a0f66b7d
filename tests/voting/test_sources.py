import pytest

from cmtb_plugin.data.sources import find_sources
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.voting.sources import sample_sources, sources_training_set
from tests.support import CLEAN, TREEBANK


def add(write, name, code, text):
    write(f"ud/UD_{name}/{code}_x-ud-train.conllu", text)


def test_sources_are_the_named_folder_else_ud_else_english(write, tmp_path):
    assert find_sources(tmp_path) == []
    write("en/train.conllu", CLEAN)
    assert [treebank.name for treebank in find_sources(tmp_path)] == ["en/train"]
    add(write, "Dutch-X", "nl", CLEAN)
    assert [treebank.language for treebank in find_sources(tmp_path)] == ["nl"]
    with pytest.raises(CmtbError, match="holds no treebank"):
        find_sources(tmp_path, tmp_path / "en")


def test_languages_share_the_words_evenly_and_pass_on_what_they_cannot_fill(write, tmp_path):
    for name, code in (("Dutch-X", "nl"), ("Dutch-Y", "nl"), ("Danish-X", "da")):
        add(write, name, code, TREEBANK.read_bytes())
    add(write, "Polish-X", "pl", CLEAN)
    sample = sample_sources(find_sources(tmp_path), 1210)
    assert [sum(map(len, own)) for own in sample.values()] == pytest.approx(
        [600, 300, 300, 10], abs=20
    )


def test_a_treebank_s_own_subtypes_and_features_are_left_out(write, tmp_path):
    row = "1\tJa\tja\tINTJ\tx\tPolarity=Pos|Style=Coll|VerbForm=PartPres\t0\troot:x\t_\t_\n\n"
    add(write, "Dutch-X", "nl", row)
    write("ud/UD_Dutch-X/README.md", "License: CC BY-NC-SA 4.0\n")
    built = sources_training_set(find_sources(tmp_path), 100)
    (tree,) = built.sentences()
    assert (tree.labels, tree.features) == (("root",), ("Polarity=Pos",))
    (listed,) = built.attachments.card["report"]["sources"]
    assert (listed["licence"], listed["non_commercial"]) == ("CC BY-NC-SA 4.0", True)


def test_gloss_lines_are_added_in_their_share(write, tmp_path):
    add(write, "English-X", "en", TREEBANK.read_bytes())
    built = sources_training_set(find_sources(tmp_path), 1000, gloss_share=0.5)
    lines = [own for own in built.sentences() if "Gloss=" in "".join(own.misc)]
    assert sum(map(len, lines)) == pytest.approx(500, abs=30)
    assert built.attachments.view.gloss_table is not None
