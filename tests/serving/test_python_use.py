import pytest
import spacy
from hypothesis import given

import cmtb_plugin
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.segmentation.segmenter import make_segmenter
from cmtb_plugin.serving.spacy_tokenizer import SpacyTokenizer, make_tokenizer
from tests.segmentation.support import TEXTS
from tests.support import FORMATS, TRANSLATIONS, TREEBANK, syntax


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


@pytest.fixture(scope="module")
def french():
    """The stored model is Swedish, but a French tokenizer has multiword tokens."""
    model = str(FORMATS / "model-1.tar.gz")
    tokenizer = {"@tokenizers": "cmtb_tokenizer", "language": "fr"}
    pipeline = spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}})
    pipeline.add_pipe("cmtb_parser", config={"model": model})
    return pipeline


def test_with_the_spacy_tokenizer_the_trees_are_those_of_the_parser(french):
    text = " L'e\u0301te\u0301 du  chat.\u200f Il dort\nFin"
    doc, parser = french(text), cmtb_plugin.load_parser(FORMATS / "model-1.tar.gz")
    sentences = [["L'", "été", "de", "le", "chat", "."], ["Il", "dort"], ["Fin"]]
    assert doc.text == text
    for span, words in zip(doc.sents, sentences, strict=True):
        tree = parser.parse_words(words)
        own = [(t, [t.text] if t._.cmtb_words is None else t._.cmtb_words) for t in span]
        assert [word for _, found in own for word in found] == words
        owners = [token for token, found in own for _ in found]
        heads = [owners[(head or number) - 1] for number, head in enumerate(tree.heads, 1)]
        for token in owners:
            arcs = zip(owners, heads, tree.labels, strict=True)
            assert (token, token.head, token.dep_.lower()) in list(arcs)


@given(TEXTS)
def test_the_spacy_tokenizer_keeps_the_text(french, text):
    assert french.make_doc(text).text == text


def test_the_spacy_tokenizer_is_saved_with_what_it_knows(french, write, tmp_path):
    segmenter = make_segmenter("es", exceptions=write("own.txt", "C++"))
    SpacyTokenizer(french.vocab, segmenter).to_disk(tmp_path / "tokenizer")
    loaded = make_tokenizer()(french).from_disk(tmp_path / "tokenizer")
    assert [token.text for token in loaded("verlo en C++")] == ["ver", "lo", "en", "C++"]
