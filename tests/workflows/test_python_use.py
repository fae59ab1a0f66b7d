import pytest
import spacy

import cmtb_plugin
from cmtb_plugin.alignment.symmetrize import to_links
from tests.support import TRANSLATIONS, TREEBANK, syntax


def test_every_public_name_exists():
    assert [
        getattr(cmtb_plugin, name).__name__ for name in cmtb_plugin.__all__
    ] == cmtb_plugin.__all__


def test_align():
    found = cmtb_plugin.align(["a b", "a", ["b"]] * 5, ["y x", "x", ["y"]] * 5, "ibm1")
    assert to_links(found[0], "threshold") == {(0, 1), (1, 0)}


def test_mix_equals_the_command(cmtb, tmp_path):
    lines = TRANSLATIONS.read_text("utf-8").splitlines()
    trees = cmtb_plugin.mix(cmtb_plugin.read_trees(TREEBANK), lines, "sv", ratio=0.5)
    cmtb_plugin.write_conllu(trees, tmp_path / "python")
    cmtb("mix", TREEBANK, TRANSLATIONS, "--lang=sv", "--ratio=0.5", "-o", tmp_path / "command")
    assert syntax(tmp_path / "python") == syntax(tmp_path / "command") != syntax(TREEBANK)


@pytest.fixture(scope="module")
def nlp(trained):
    pipeline = spacy.blank("sv")
    pipeline.add_pipe("cmtb_parser", config={"model": str(trained)})
    return pipeline


def test_the_spacy_component_sets_heads_labels_tags_and_sentences(nlp, parser):
    text = "Vi läser en bok. Hon  sover i köket."
    for span, tree in zip(nlp(text).sents, parser.parse(text), strict=True):
        words = [token for token in span if not token.is_space]
        assert [token.pos_ for token in words] == list(tree.tags)
        assert [token.dep_.lower() for token in words] == list(tree.labels)
        assert [0 if t.head == t else words.index(t.head) + 1 for t in words] == list(tree.heads)


@pytest.mark.parametrize("text", ["", " \n", "\nHej"])
def test_the_spacy_component_takes_blank_text(nlp, text):
    assert all(token.dep_ for token in nlp(text)) and nlp(text).text == text
