import pytest

from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.loading import load_parser
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.segmentation.segmenter import make_segmenter
from tests.segmentation.support import TREES
from tests.support import FORMATS


def forms(conllu):
    return " ".join(line.split("\t")[1] for line in conllu.splitlines() if line[:1].isdigit())


def test_trees_text_and_exceptions_all_count(cmtb, write):
    trees = write("trees.conllu", "".join(map(format_conllu, TREES)))
    outcome = cmtb(
        "tokenize", write("in.txt", "'El-fanu ra' zoy C++'\n"), "--lang=qaa",
        "--learn-from", trees, "--learn-from", write("plain.txt", "ra' ni\n" * 3),
        "--exceptions", write("own.txt", "C++\n"),
    )  # fmt: skip
    assert forms(outcome.out) == "' El- fanu ra' zoy zo di C++ '"


def test_a_model_gives_the_language(cmtb, write):
    text = write("in.txt", "Se fig. Tre.\n")
    by_model = cmtb("tokenize", text, "--model", FORMATS / "model-1.tar.gz")
    assert by_model == cmtb("tokenize", text, "--lang=sv") != cmtb("tokenize", text, "--lang=xx")


def test_a_model_splits_its_own_language_by_the_segmenter_that_it_stores():
    model = load_parser(FORMATS / "model-1-encoder.tar.gz").model
    model.card = Card(segmenter=make_segmenter(model.language, trees=TREES).to_json())
    assert Parser(model).parse("El-fanu zoy")[0].words == ("El-", "fanu", "zo", "di")
    assert Parser(model, "qab").parse("El-fanu zoy")[0].words == ("El-fanu", "zoy")


def test_decomposed_tokenised_text_gives_the_same_output(cmtb, write):
    composed, decomposed = (
        cmtb("tokenize", write("in.txt", text), "--lang=sv", "--layout=tokenized").out
        for text in ("på ön .", "pa\u030a o\u0308n .")
    )
    assert composed == decomposed and forms(composed) == "på ön ."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.txt"], "Give --lang"),
        (["trees.conllu", "--lang=sv"], "already split into words"),
        (["in.txt", "--lang=sv", "--learn-from=empty.conllu"], "empty.conllu is empty"),
    ],
)
def test_mistakes_are_named(cmtb, write, monkeypatch, arguments, message):
    write("trees.conllu", format_conllu(TREES[0]))
    write("empty.conllu", "\n")
    monkeypatch.chdir(write("in.txt", "Hej.\n").parent)
    outcome = cmtb("tokenize", *arguments)
    assert outcome.status == 1 and message in outcome.err


def test_glossed_files_and_usfm_are_split_and_learned_from(cmtb, write):
    toolbox = write(
        "a.txt", "\\ref 1\n\\tx t+ri k+ta m+k+\n\\ge cat sleep here\n\\ft A cat sleeps.\n"
    )
    assert "Gloss=sleep" in cmtb("tokenize", toolbox, "--lang=qaa").out
    book = write("b.usfm", "\\id MRK\n\\c 1\n\\p\n\\v 1 Ni hik+.\n")
    assert forms(cmtb("tokenize", book, "--lang=qaa", "--learn-from", toolbox).out) == "Ni hik+ ."
