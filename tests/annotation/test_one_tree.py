import shutil
from xml.etree import ElementTree

import pytest

from cmtb_plugin.annotation.latex import escaped
from cmtb_plugin.corpus.conll import format_conllu
from tests.annotation.examples import GLOSSED
from tests.support import run, tree_of

ODD_WORDS = r"a&b 50% #1 $x_y$ {z} \input{none} |c| [d] <e> ~f^^41 g--h"
ODD = format_conllu(tree_of(ODD_WORDS, [0, *[1] * 10], "root" + " a_%" * 10))


@pytest.fixture
def treebank(write):
    return write("trees.conllu", ODD + GLOSSED)


def texts_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_a_tree_is_saved_as_svg_with_its_glosses_and_translation(cmtb, treebank, tmp_path):
    file = tmp_path / "tree.SVG"
    assert cmtb("show", treebank, "--sentence", "river/1", "-o", file).status == 0
    texts = texts_in(file.read_text("utf-8"))
    assert {"Kamunta", "kam-un", "river-LOC", "3>3-be_at-NPST", "advmod:emph"} <= set(texts)
    assert " ".join(texts).endswith("‘The children & their <b>dog</b> are at the river too.’")


def test_svg_is_well_formed_whatever_a_word_holds(cmtb, write):
    file = write("one.conllu", format_conllu(tree_of("a\x07]]> &amp;", [0, 1])))
    assert {"a\ufffd]]>", "&amp;"} <= set(texts_in(cmtb("show", file, "--format", "svg").out))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format", "svg"], "a number from 1 to 2"),
        (["--sentence", "3"], "has no sentences with the sent_id '3'"),
        (["--sentence", "1", "--against", "other.conllu"], "Give no second file"),
    ],
)
def test_one_tree_must_be_named(cmtb, treebank, flags, message):
    outcome = cmtb("show", treebank, *flags)
    assert (outcome.status, outcome.out) == (1, "") and message in outcome.err


def test_latex_has_each_arc_and_runs_from_the_right_where_the_words_do(cmtb, write):
    file = write("he.conllu", format_conllu(tree_of("החתול ישן .", [2, 0, 2], "nsubj root punct")))
    latex = cmtb("show", file, "--format", "LaTeX").out
    assert r"{.} \& {ישן} \& {החתול} \\" in latex
    assert all(arc in latex for arc in ("]{2}{3}{nsubj}", "]{2}{root}", "]{2}{1}{punct}"))


def test_no_text_becomes_a_command_or_a_column():
    assert escaped("\\x{a}&%\n--") == r"\textbackslash{}x\{a\}\symbol{38}\% -{}-"


def test_latex_prints_every_word_as_it_is(cmtb, treebank, tmp_path):
    programs = all(map(shutil.which, ("pdflatex", "pdftotext")))
    if not programs or run("kpsewhich", "tikz-dependency.sty").returncode:
        pytest.skip("needs pdflatex, tikz-dependency and pdftotext")
    for number in (1, 2):
        cmtb("show", treebank, "--sentence", number, "-o", tmp_path / f"{number}.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[a3paper]{geometry}\usepackage{tikz-dependency}"
        r"\begin{document}\input{1}\par\input{2}\end{document}"
    )
    finished = run("pdflatex", "-halt-on-error", "paper.tex", cwd=tmp_path)
    assert finished.returncode == 0, finished.stdout[-2000:]
    printed = run("pdftotext", tmp_path / "paper.pdf", "-").stdout
    words = r"a&b 50% #1 {z} \input{none} |c| [d] <e> g--h Kamunta river-LOC <b>dog</b>"
    assert [word for word in words.split() if word not in printed] == []
