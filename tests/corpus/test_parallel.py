import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.brackets import MAX_DEPTH, parse_brackets
from cmtb_plugin.corpus.links import format_links, read_links, read_links_of
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_bitext, read_pairs
from tests.support import CLEAN, CLEAN_LINKS, CLEAN_SWEDISH

TOKENIZED = Languages("en", "sv", tokenized=True)


@pytest.fixture
def pairs_of(write):
    return lambda text: read_pairs([write("en.conllu", CLEAN), write("sv.txt", text)], TOKENIZED)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN_SWEDISH.replace("\n", "\r\n"),
        CLEAN_SWEDISH.replace(" ", " \t ") + "\n \n",
        CLEAN_SWEDISH.rstrip(),
    ],
)
def test_odd_translations_read_like_clean_ones(text, pairs_of):
    assert pairs_of(text) == pairs_of(CLEAN_SWEDISH)


@pytest.mark.parametrize("inside", ["\u00a0", "\u2028", "\x85"])
def test_unicode_spaces_split_neither_tokens_nor_lines(inside, pairs_of):
    pairs = pairs_of(CLEAN_SWEDISH.replace("fyrtio", f"40{inside}000"))
    assert pairs[2].target == ("Vi", "såg", f"40{inside}000")


def test_too_few_lines_name_both_files_and_counts(pairs_of):
    with pytest.raises(CmtbError, match=r"sv\.txt has 2 lines but .*en\.conllu has 3 sentences"):
        pairs_of("a\nb\n")


def test_lines_with_an_empty_side_are_skipped_and_reported(write, caplog):
    path = write("bitext", "a ||| x\n ||| y\n\nb |||\nc d ||| z\n")
    assert [(p.source, p.target) for p in read_bitext([[path]], TOKENIZED)] == [
        (("a",), ("x",)),
        (("c", "d"), ("z",)),
    ]
    assert "3 lines (2, 3, 4)" in caplog.text
    assert len(read_pairs([path], TOKENIZED)) == 5


@pytest.mark.parametrize(
    ("line", "message"), [("b||| y", "the separator"), ("b ||| y ||| z", "an extra separator")]
)
def test_a_bad_separator_is_named(line, message, write):
    with pytest.raises(CmtbError, match=f"bitext, line 2: {message}"):
        read_pairs([write("bitext", f"a ||| x\n{line}\n")], TOKENIZED)


@pytest.mark.parametrize(
    ("links", "text", "message"),
    [
        (CLEAN_LINKS[:-1] + " 2-3\n", CLEAN_SWEDISH, "line 3: the link 2-3 .* target has 3 tokens"),
        (CLEAN_LINKS, "a b\n\nc d e\n", "line 2: .* target has no tokens"),
        ("0-0\n0:1\n\n", CLEAN_SWEDISH, "line 2: '0:1' is no link"),
        ("0-0\n", CLEAN_SWEDISH, "has 1 lines but there are 3"),
    ],
)
def test_bad_links_are_named(links, text, message, pairs_of, write):
    with pytest.raises(CmtbError, match=rf"bad\.align.*{message}"):
        read_links_of(pairs_of(text), write("bad.align", links))


@given(st.lists(st.frozensets(st.tuples(st.integers(0, 500), st.integers(0, 500))), min_size=1))
def test_links_are_read_back(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("links") / "links"
    path.write_text("".join(format_links(links) + "\n" for links in lines))
    assert [links.sure for links in read_links(path)] == lines


def brackets(text):
    return list(parse_brackets(enumerate(text.split("\n"), 1), "trees"))


def test_brackets_may_span_lines_and_lose_their_traces():
    (tree,) = brackets("( (S (NP-1 (-NONE- *))\n  (VP (VB Go) (-LRB- -LRB-))) )")
    assert (tree.words, tree.labels) == (("Go", "("), ("VB", "-LRB-", "VP", "S"))
    assert tree.children == ((), (), (0, 1), (2,))


nested = st.recursive(st.sampled_from("abc"), lambda inner: st.lists(inner, min_size=1, max_size=3))


@given(nested)
def test_brackets_keep_their_shape(shape):
    def written(node):
        return f"(T {node})" if isinstance(node, str) else f"(P {' '.join(map(written, node))})"

    def rebuilt(node):
        return list(map(rebuilt, tree.children[node])) or tree.words[node]

    (tree,) = brackets(written(shape))
    assert rebuilt(len(tree.labels) - 1) == shape


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n(S (N a)", "line 2: .*never closed"), ("(A " * (MAX_DEPTH + 1), "line 1: .*limit")],
    ids=["open", "deep"],
)
def test_bad_brackets_are_named(text, message):
    with pytest.raises(CmtbError, match=message):
        brackets(text)


def test_an_empty_file_of_parallel_text_is_no_silent_nothing(write):
    with pytest.raises(CmtbError, match="holds no line"):
        read_bitext([[write("bitext", "")]], TOKENIZED)
