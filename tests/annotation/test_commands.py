"""`cmtb parse` and `suggest` around an engine without a network."""

import sys
from dataclasses import replace

import pytest

from cmtb_plugin import loading
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.parser import Parser
from tests.parsing.fakes import FakeEngine
from tests.support import run, validate


def conllu(text):
    lines = (line.strip() for line in text.strip().splitlines())
    return "".join((x if x.startswith("#") else x.replace(" ", "\t")) + "\n" for x in lines) + "\n"


ENHANCED = conllu("""
    # sent_id = gap
    # text = vi sover
    1 vi _ PRON _ Case=Nom 2 nsubj 2:nsubj|2.1:nsubj Gloss=we
    2 sover _ VERB _ _ 0 root 0:root _
    2.1 sover _ VERB _ _ _ _ 2:conj _
""")
BARE = conllu("""
    # a remark
    1-2 del _ _ _ _ _ _ _ SpaceAfter=No
    1 de _ _ _ _ _ _ _ _
    2 el _ _ _ _ _ _ _ _
    3 ! _ _ _ _ _ _ _ _
""")


@pytest.fixture
def engine(monkeypatch):
    engine = FakeEngine()
    monkeypatch.setattr(
        loading, "load_parser", lambda _, *others, **options: Parser(engine, *others, **options)
    )
    return engine


def test_output_is_valid_without_the_old_graph_and_with_ids_and_texts(cmtb, engine, write):
    path = write("in.conllu", BARE + ENHANCED + BARE)
    outcome = cmtb("parse", "model", path, "--probabilities", "-o", path, "--replace")
    assert "sentence 2 (line 9): its empty nodes are left out" in outcome.err
    validate(path, "sv")
    first, second, _ = once = read_trees(path)
    assert (first.other_lines[0], first.text) == ((0, "# a remark"), "del!")
    assert (second.enhanced, second.misc_value(0, "Gloss")) == (("_", "_"), "we")
    cmtb("parse", "model", path, "--probabilities", "-o", path)
    assert read_trees(path) == once


def test_keep_leaves_the_graph_of_a_whole_tree_only(cmtb, engine, write):
    engine.inventory = replace(engine.inventory, features=["Case=Nom"] * 3)
    whole = ENHANCED.replace("_\t_\t0", "_\tMood=Ind\t0")
    assert cmtb("parse", "model", write("a", whole), "--keep", "--no-record").out == whole
    out = cmtb("parse", "model", write("b", whole.replace("2\tnsubj", "_\tnsubj")), "--keep").out
    assert "2\tnsubj\t_\tGloss=we" in out
    assert "2.1" not in out


def test_tags_of_another_set_get_one_warning_and_retag_replaces_them(cmtb, engine, write):
    path = write("lower.conllu", ENHANCED.replace("PRON", "pron").replace("VERB", "verb") * 2)
    (warning,) = [x for x in cmtb("parse", "model", path).err.splitlines() if "--retag" in x]
    assert str(path) in warning
    assert "pron, verb" in warning
    retagged = cmtb("parse", "model", path, "--retag", "--keep")
    assert "vi\t_\tNOUN\t_\tNumber=Sing|NumType=Card\t2\tnsubj" in retagged.out
    assert not retagged.err


def test_python_text_may_have_carriage_returns_but_no_lone_surrogate():
    parser = Parser(FakeEngine())
    assert parser.parse("Katten sover\r\n", "tokenized")[0].words == ("Katten", "sover")
    assert [tree.text for tree in parser.parse("Vi går.\rNi står.\r")] == ["Vi går.", "Ni står."]
    with pytest.raises(CmtbError, match="line 1: a lone surrogate"):
        parser.parse("Katten \ud800")


def test_suggest_goes_on_where_the_last_round_ended(cmtb, engine, write, tmp_path):
    text = write("text.txt", "Vi går hem. Ni står där. Vi går hem. De ser oss.\n")
    first, second = tmp_path / "1.conllu", tmp_path / "2.conllu"
    cmtb("suggest", "model", text, "-n", 2, "-o", first)
    assert "Chose 1 of" in cmtb("suggest", "model", text, "--exclude", first, "-o", second).err
    texts = sorted(tree.text for tree in read_trees(first) + read_trees(second))
    assert texts == ["De ser oss.", "Ni står där.", "Vi går hem."]
    assert (
        "no sentence that is left" in cmtb("suggest", "model", text, "--exclude", first, second).err
    )


def test_suggest_repeats_neither_a_sentence_nor_an_id_under_another_segmenter(cmtb, engine, write):
    text = write("text.txt", "Vi går hem nu; ni står kvar där. Katten sover i solen. De ser oss.")
    done = conllu("""
        # sent_id = 1
        1 Vi _ _ _ _ _ _ _ _
        2 går _ _ _ _ _ _ _ _
        3 hem _ _ _ _ _ _ _ _
        4 nu; _ _ _ _ _ _ _ _

        # sent_id = 2
        1 ni _ _ _ _ _ _ _ _
        2 står _ _ _ _ _ _ _ _
        3 kvar _ _ _ _ _ _ _ _
        4 där. _ _ _ _ _ _ _ _

        # sent_id = 3
        1 Katten _ _ _ _ _ _ _ _
        2 såver _ _ _ _ _ _ _ _
        3 i _ _ _ _ _ _ _ _
        4 solen. _ _ _ _ _ _ _ _
    """)
    out = cmtb("suggest", "model", text, "--exclude", write("done.conllu", done)).out
    (tree,) = read_trees(write("next.conllu", out))
    assert tree.text == "De ser oss." and tree.comment("sent_id").startswith("3-")


def test_suggest_passes_over_what_is_checked_in_a_corpus(cmtb, engine, write):
    parsed = cmtb("parse", "model", write("text.txt", "Vi går hem. De ser oss.")).out
    out = cmtb("suggest", "model", write("corpus.conllu", f"# checked = yes\n{parsed}")).out
    assert [tree.text for tree in read_trees(write("next.conllu", out))] == ["De ser oss."]


def test_the_commands_of_a_round_import_nothing_heavy():
    modules = ("suggesting", "merging", "release.repository")
    code = "".join(f"import cmtb_plugin.annotation.{module}\n" for module in modules)
    code += "import sys; print({'torch', 'numba', 'scipy', 'spacy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"
