import gzip
from dataclasses import replace

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.conll import (
    format_conllu,
    parse_conllu,
    read_annotated,
    read_conllu,
    read_partial_trees,
    read_trees,
)
from cmtb_plugin.corpus.lines import MAX_LINE_LENGTH, read_lines
from cmtb_plugin.errors import CmtbError
from tests.support import CLEAN, REAL_DATA, TREEBANK, chain, needs_real_data, syntax, trees

RANGE = "2-3\tcannot" + "\t_" * 8 + "\n"
KEPT_AS_IT_IS = {
    "range": CLEAN.replace("2\tcan\t", RANGE + "2\tcan\t"),
    "empty node": CLEAN.replace("3\tnot\t", "2.1\tgo" + "\t_" * 8 + "\n3\tnot\t"),
    "comment inside": CLEAN.replace("3\tnot\t", "# unsure\n3\tnot\t"),
    "Unicode line breaks": CLEAN.replace("sent_id = 2", "note = a\u2028b\x85c"),
}
TIDIED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "no final line end": CLEAN.rstrip(),
    "stray blank lines": "\n\n" + CLEAN.replace("\n\n", "\n \n\n\t\n"),
    "CoNLL-X": CLEAN.replace("\t_\t_\n", "\t0\tx\n"),
    "trailing spaces": CLEAN.replace("_\n", "_ \n"),
}


@pytest.mark.parametrize("kind", KEPT_AS_IT_IS | TIDIED)
def test_odd_files_read_like_the_clean_one(kind, write):
    odd = write("odd.conllu", (KEPT_AS_IT_IS | TIDIED)[kind])
    assert syntax(odd) == syntax(write("clean.conllu", CLEAN))
    assert "".join(map(format_conllu, read_conllu(odd))) == KEPT_AS_IT_IS.get(kind, CLEAN)


def test_a_file_may_be_gzipped(write):
    assert syntax(write("a.conllu.gz", gzip.compress(CLEAN.encode()))) == syntax(write("b", CLEAN))


@pytest.mark.parametrize("word", ["40 000", "40  000", "#", "_"])
def test_odd_words_are_kept(word, write):
    tree = read_trees(write("odd.conllu", CLEAN.replace("3\tforty", f"3\t{word}")))[2]
    assert (tree.words, tree.heads) == (("We", "saw", word), (2, 0, 2))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\t2\tdet", "\t_\t_"), "line 2: HEAD is _"),
        (CLEAN.replace("4\taux", "0\troot"), r"sentence 2 .*2 roots, words 2 \(can\) and 4"),
        (CLEAN.replace("heron\tNOUN", "heron NOUN"), "line 3: 9 columns where 10 are expected"),
        (CLEAN.replace("3\tnsubj", "1\tnsubj"), "sentence 1 .*cycle"),
        (CLEAN.replace("3\tnsubj", "9\tnsubj"), "line 3: HEAD is 9, but there are 3 words"),
        (CLEAN.replace("3\tnsubj", "x\tnsubj"), "line 3: HEAD is 'x'"),
        (CLEAN.replace("\n\n", "\n"), "line 6: ID is '1' where 4 is expected"),
        (CLEAN.replace("heron", "häger").encode("latin-1"), "line 3: this is not UTF-8"),
        ("#" * (MAX_LINE_LENGTH + 1), "line 1: the line is over the limit"),
        ("\n", "holds no sentence"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_with_its_place(content, message, write):
    with pytest.raises(CmtbError, match=rf"bad\.conllu.*{message}"):
        read_trees(write("bad.conllu", content))


def test_a_cut_gzip_is_named(write):
    with pytest.raises(CmtbError, match=r"cannot read .*cut\.gz"):
        read_trees(write("cut.gz", gzip.compress(CLEAN.encode())[:-20]))


def test_partial_trees_may_lack_heads_but_hold_no_cycle(write):
    partial = CLEAN.replace("0\troot", "_\t_").replace("2\tdet", "_\t_")
    assert read_partial_trees(write("a", partial))[0].heads == (None, 3, None)
    with pytest.raises(CmtbError, match="cycle"):
        read_partial_trees(write("b", CLEAN.replace("3\tnsubj", "1\tnsubj")))


def test_a_deep_tree_needs_no_recursion(write):
    assert read_trees(write("deep.conllu", format_conllu(chain(3000)))) == [chain(3000)]


cells = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\t\r\n\0"), min_size=1)


@given(trees(), cells.filter(lambda text: text.strip(" ") == text))
def test_what_is_written_is_read_back(tree, text):
    tree = replace(tree, words=(text,) * len(tree), other_lines=((0, f"# {text}"),))
    (back,) = parse_conllu(enumerate(format_conllu(tree).split("\n"), 1), "test")
    assert back.as_tree() == tree


def test_the_sample_reads_as_the_conllu_library_reads_it():
    theirs = conllu.parse(TREEBANK.read_text("utf-8"))
    columns = ("form", "upos", "head", "deprel")
    assert syntax(TREEBANK) == [
        tuple(tuple(word[column] for word in tree) for column in columns) for tree in theirs
    ]


@needs_real_data
def test_real_files_come_back_unchanged():
    paths = list((REAL_DATA / "formats").glob("*.conll*"))
    assert paths
    for path in paths:
        text = "\n".join(line for _, line in read_lines(path))
        assert "".join(map(format_conllu, read_conllu(path))).rstrip() == text.rstrip()


@pytest.mark.parametrize(
    ("span", "message"),
    [("3-2", "does not fit"), ("1-2", "does not fit"), ("2-9", "runs past the last word, 4")],
)
def test_a_range_covers_the_words_that_follow_it(span, message, write):
    text = CLEAN.replace("2\tcan", RANGE.replace("2-3", span) + "2\tcan")
    with pytest.raises(CmtbError, match=f"line 8: the range.*{message}"):
        read_trees(write("bad", text))


def test_an_editors_line_break_in_the_text_and_spaces_in_features_are_mended(write):
    clean = CLEAN.replace(
        "1\tThe\tthe\tDET\t_\t_", "# text = The heron waits\n1\tThe\tthe\tDET\t_\tA=B,C|D=E"
    )
    saved = clean.replace("The heron", "The\nheron").replace("A=B,C|D", "A= B, C | D")
    assert read_trees(write("saved", saved)) == read_trees(write("clean", clean))


def test_sentences_may_lack_every_head(write):
    path = write("a", "1\tHej" + "\t_" * 8 + "\n")
    assert [sentence.heads for sentence in read_annotated(path)] == [(None,)]
