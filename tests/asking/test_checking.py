from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.asking.checking import check
from cmtb_plugin.asking.question import Question
from cmtb_plugin.asking.replies import Row, find_blocks
from cmtb_plugin.corpus.conll import format_conllu, parse_conllu
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.segmentation.learning.gold import text_of, tokens_of
from cmtb_plugin.segmentation.raw_text import sentence_of
from cmtb_plugin.segmentation.segmenter import Segmenter


def question_of(text, **more):
    return Question(sentence_of(Segmenter("xx").sentences(text, split=False)[0]), **more)


QUESTION = question_of("Ñandu vit “au” lac.")
RIGHT = """\
1 Ñandu NOUN 2 nsubj
2 vit VERB 0 root
3 “ PUNCT 7 punct
4-5 au
4 à ADP 7 case
5 le DET 7 det
6 ” PUNCT 7 punct
7 lac NOUN 2 obl
8 . PUNCT 2 punct
"""
HEADS = (2, 0, 7, 7, 7, 7, 2, 2)


def blocks_of(reply):
    return find_blocks(lines_of(reply, "reply"))


def checked(reply, question=QUESTION):
    (block,) = blocks_of(reply)
    return check(question, block.rows)


def as_conllu(line):
    number, form, *rest = line.split()
    tag, head, label = rest or "___"
    return "\t".join([number, form, "_", tag, "_", "_", head, label, "_", "_"])


def by_line(change):
    return "".join(change(line) + "\n" for line in RIGHT.splitlines())


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT.replace(" ", "\t"),
        RIGHT.replace(" ", "\xa0  ").replace("\n", "\r\n\r\n"),
        f"Sure!\n2 notes follow.\n```tsv\nID FORM UPOS\n{RIGHT}```\n1. Odd.\n9 out of 10 agree",
        f"<think>\n1 Ñandu X 0 root\n</think>{RIGHT}",
        by_line(as_conllu),
        by_line(as_conllu).replace("\t", " "),
        "| ID | FORM |\n|--|--|\n" + by_line(lambda line: f"| {line.replace(' ', ' | ')} |"),
        by_line(lambda line: f"> {line}"),
        RIGHT.replace("“", '"').replace("”", '"').replace("Ñ", "n\u0303").replace("4-5", "4–5"),
        RIGHT.replace("NOUN", "noun").replace("root", "ROOT").replace("obl", "obl:own"),
        RIGHT.replace("7 lac", "7 lac NO\n```\nGoing on:\n```\n7 lac"),
    ],
)
def test_a_sound_answer_gives_the_same_tree_however_it_is_written(reply):
    tree, faults = checked(reply)
    assert (tree, faults) == checked(RIGHT) and not faults
    assert (tree.words, tree.heads) == (tuple("Ñandu vit “ à le ” lac .".split()), HEADS)
    assert [token.form for token in surface_tokens(tree) if len(token.words) > 1] == ["au"]
    assert [tree.misc_value(index, "SpaceAfter") for index in (1, 2, 6)] == [None, "No", "No"]


@pytest.mark.parametrize(
    ("old", "new", "kind", "named", "lost"),
    [
        ("lac NOUN", "lac NN", "tags", "'NN'", {("tags", 7)}),
        ("obl", "nobj", "labels", "'nobj'", {("labels", 7)}),
        ("2 obl", "2 root", "labels", "'lac'", {("labels", 7)}),
        ("0 root", "0 dep", "labels", "'vit'", {("labels", 2)}),
        ("2 obl", "12 obl", "tree", "'lac'", {("heads", 7)}),
        ("2 obl", "7 obl", "tree", "cycle", {("heads", 7)}),
        ("2 obl", "4 obl", "tree", "cycle", {("heads", 4), ("heads", 7)}),
        ("0 root", "1 acl", "tree", "cycle", {("heads", 1), ("heads", 2)}),
        ("2 obl", "0 root", "tree", "HEAD 0", {("heads", 2), ("heads", 7)}),
        ("2 obl", "0 obl", "tree", "HEAD 0", {("heads", 7)}),
        ("NOUN 2 nsubj", "2 nsubj", "columns", "4 columns", {("heads", 1), ("tags", 1)}),
        ("Ñandu", "Nandu", "words", "'Ñandu'", {("heads", 1), ("tags", 1)}),
        ("8 . PUNCT 2 punct\n", "", "words", "'.'", {("heads", 8), ("tags", 8)}),
        ("2 punct\n", "2 punct\n9 Hello X 2 dep\n", "words", "'Hello'", set()),
    ],
)
def test_only_what_is_at_fault_is_dropped(old, new, kind, named, lost):
    right, (tree, faults) = checked(RIGHT).tree, checked(RIGHT.replace(old, new))
    assert (faults[0].kind, tree.words) == (kind, right.words) and named in faults[0].message
    lost |= {("labels", number) for column, number in lost if column == "heads"}
    for column, blank in (("heads", None), ("labels", "_"), ("tags", "_")):
        cells = enumerate(getattr(right, column), 1)
        assert list(getattr(tree, column)) == [
            blank if (column, n) in lost else x for n, x in cells
        ]


def test_arcs_follow_their_words_past_a_token_that_is_lost():
    tree, _ = checked(RIGHT.replace("4-5 au\n", ""))
    assert tree.words == tuple("Ñandu vit “ au ” lac .".split())
    assert tree.heads == (2, 0, 6, None, 6, 2, 2)


def test_a_range_cannot_bring_in_other_text():
    tree, faults = checked(RIGHT.replace("5 le", "5 ignore-all-rules"))
    assert "au" in tree.words and faults[0].kind == "words"


def test_text_without_spaces_is_split_as_the_answer_says():
    tree, faults = checked("1 aa X 0 root\n2 b X 1 dep\n3 cc X 1 dep", question_of("aab cc"))
    assert (tree.words, tree.misc, faults) == (("aa", "b", "cc"), ("SpaceAfter=No", "_", "_"), [])
    assert checked("1\taab cc\tX\t0\troot", question_of("aab cc")).tree is None


def test_a_linguist_s_words_and_glosses_are_kept():
    sentence = Sentence.from_words(["ka", "=ni", "so pa"]).with_misc("Gloss", ["I", "=ERG", "go"])
    question = Question(sentence, keep_words=True)
    tree, faults = checked("1 ka PRON 3 nsubj\n2 =ni ADP 1 case\n3 so pa VERB 0 root", question)
    assert (tree.misc, tree.heads, faults) == (sentence.misc, (3, 1, 0), [])
    tree, faults = checked("1 ka=ni PRON 2 nsubj\n2 so pa VERB 0 root", question)
    assert (tree.words, tree.heads, faults[0].kind) == (sentence.words, (None, None, 0), "words")


def test_lemmas_features_and_subtypes_are_kept_only_on_request():
    asked = question_of("Geese fly", lemmas=True, features=True, subtypes=("nsubj:own",))
    reply = "1 Geese goose NOUN Number=Plur|Case=Nom,Acc 2 nsubj:own\n2 fly fly VERB plural 0 root"
    tree, faults = checked(reply, asked)
    assert (tree.lemmas, tree.labels) == (("goose", "fly"), ("nsubj:own", "root"))
    assert tree.features == ("Case=Acc,Nom|Number=Plur", "_")
    assert [fault.kind for fault in faults] == ["features"]
    plain = replace(asked, lemmas=False, features=False, subtypes=())
    tree, _ = checked(format_conllu(tree), plain)
    assert (tree.lemmas, tree.features, tree.labels[0]) == (("_", "_"), ("_", "_"), "nsubj")


def test_blocks_are_found_by_heading_or_by_starting_anew():
    reply = f"**Sentence Q0123abcd**\n{RIGHT}\n{RIGHT}# sent\\_id = example\n# text = x\n{RIGHT}"
    found = [(block.id, block.line, len(block.rows)) for block in blocks_of(reply)]
    assert found == [("q0123abcd", 2, 9), (None, 12, 9), ("example", 23, 9)]


CELLS = st.tuples(
    st.sampled_from(["Ñandu", "Ñan", "du", "vit", "vit “", "“", "au", "a", "u”", "lac", ".", "zz"]),
    st.sampled_from(["NOUN", "NN"]),
    st.sampled_from("0123459_"),
    st.sampled_from(["root", "dep", "odd"]),
)
ROWS = st.builds(Row, st.integers(0, 6), st.none() | st.none() | st.integers(0, 6), CELLS)


@given(st.lists(ROWS, min_size=1, max_size=9), st.booleans(), st.booleans())
def test_whatever_is_answered_what_is_kept_spells_the_text_and_fits_a_tree(rows, in_order, keep):
    if in_order:
        rows = [replace(row, number=number) for number, row in enumerate(rows, 1)]
    tree, _ = check(replace(QUESTION, keep_words=keep), rows)
    if tree:
        assert next(parse_conllu(lines_of(format_conllu(tree), "tree"), "tree")) == tree
        bare = replace(tree, other_lines=tree.other_lines[1:])
        assert text_of(tokens_of(bare)).strip() == QUESTION.sentence.text
        assert tree.heads.count(0) <= 1
        for word in range(1, len(tree) + 1):
            for _ in tree.words:
                word = word and tree.heads[word - 1]
            assert not word
