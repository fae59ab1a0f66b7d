import itertools
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.annotation.arc_layout import (
    Arc,
    Diagram,
    MultiwordToken,
    Word,
    direction_of,
    lines_of,
)
from cmtb_plugin.annotation.diagrams import diagram_of, translations_of
from cmtb_plugin.annotation.differences import Confusion, differences
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.parse_scores import tally
from tests.support import CLEAN, tree_of, trees


def line_of(sentence, **style):
    (line,) = lines_of(diagram_of(sentence, **style))
    return line


def arc_styles(sentence, **style):
    return {placed.arc.word + 1: placed.arc.style for placed in line_of(sentence, **style).arcs}


@given(trees(max_words=25), st.integers(200, 900))
def test_wrapping_loses_no_word_or_arc_and_no_two_arcs_share_a_stretch(tree, width):
    arcs = [Arc(h - 1 if h else None, i, tree.labels[i]) for i, h in enumerate(tree.heads)]
    lines = lines_of(Diagram(list(map(Word, tree.words)), arcs), width)
    assert tuple(placed.word.text for line in lines for placed in line.words) == tree.words
    ending = [one.arc for line in lines for one in line.arcs if not one.word_elsewhere]
    assert sorted(ending, key=lambda arc: arc.word) == arcs
    for line in lines:
        assert line.width <= width
        here = {placed.number: placed.x for placed in line.words}
        spanning = [one for one in line.arcs if one.arc.head is not None]
        for one in spanning:
            assert one.word_elsewhere == one.arc.word + 1 or one.x == here[one.arc.word + 1]
            head = one.arc.head + 1
            assert one.head_elsewhere == head or abs(one.head_x - here[head]) < 10
        for a, b in itertools.combinations(spanning, 2):
            left, right = sorted([sorted((a.x, a.head_x)), sorted((b.x, b.head_x))])
            assert a.height != b.height or left[1] <= right[0]


def test_lines_are_of_even_length_and_part_no_token():
    words = [*[Word("a")] * 9, Word(".")]
    assert [len(line.words) for line in lines_of(Diagram(words, []), 200)] == [3, 3, 2, 2]
    assert [len(line.words) for line in lines_of(Diagram(words, []), 450)] == [5, 5]
    lines = lines_of(Diagram(words, [], [MultiwordToken("aaa", range(4, 7))]), 450)
    assert [(len(line.words), len(line.tokens)) for line in lines] == [(4, 0), (6, 1)]


@pytest.mark.parametrize(
    ("text", "around", "direction"),
    [
        ("אני אוהב Microsoft Windows .", "ltr", "rtl"),
        ("اشتريت Samsung Galaxy Note Ultra أمس .", "ltr", "rtl"),
        ("Samsung ربحت", None, "rtl"),
        ("He said שלום", "rtl", "ltr"),
        ("שלום means peace", None, "ltr"),
        ("אני אוהב open source software", "rtl", "rtl"),
        ("1998 .", "rtl", "rtl"),
    ],
)
def test_latin_words_do_not_turn_a_sentence(text, around, direction):
    assert direction_of(text.split(), around) == direction


def test_each_word_has_its_own_direction():
    line = line_of(tree_of("C++ היא שפה ישנה )", [3, 3, 0, 3, 3]))
    assert [placed.x for placed in line.words] == sorted((w.x for w in line.words), reverse=True)
    assert [placed.direction for placed in line.words] == ["ltr", "rtl", "rtl", "rtl", "rtl"]


def test_doubt_comes_from_probabilities_and_from_highlights():
    misc = ("ArcProb=0.3", "ArcProb=0.9|LabelProb=0.6", "ArcProb=0.9|LabelProb=0.2", "_")
    comments = ((0, "# highlight tokens = 1  2"), (0, "# highlight deprels = 1 3 4"))
    tree = replace(tree_of("a b c d", [2, 0, 2, 2]), misc=misc, other_lines=comments)
    assert arc_styles(tree) == {1: "doubtful", 2: "", 3: "doubtful", 4: "highlighted"}
    assert arc_styles(tree, doubt=0.25) == {1: "", 2: "", 3: "doubtful", 4: "highlighted"}
    assert arc_styles(tree, doubt=0.7)[2] == "doubtful"
    assert [placed.word.style for placed in line_of(tree).words] == ["marked", "marked", "", ""]
    with pytest.raises(CmtbError, match="word 1: ArcProb is '0,3'"):
        line_of(replace(tree, misc=("ArcProb=0,3", *misc[1:])))


def test_only_translations_stand_under_a_tree():
    comments = ["text = a", "text_ortho = b", "text_en = c", "text[fra] = «d»", "translit = e"]
    tree = replace(tree_of("a", [0]), other_lines=tuple((0, f"# {line}") for line in comments))
    assert translations_of(tree) == ["‘c’", "«d»"]


def legend_of(page):
    return re.sub("<.*?>", "", page.partition('<ul class="legend">')[2].partition("</ul>")[0])


def test_the_legend_explains_the_marks_on_the_page_and_no_others(cmtb, write):
    tree = tree_of("a b", [2, 0], "obl root")
    plain = legend_of(cmtb("show", write("plain.conllu", format_conllu(tree))).out)
    assert "--probabilities" in plain
    assert not re.search("dashed|orange|underlined|grey|Shaded|leaves its line", plain)
    file = write("parsed.conllu", format_conllu(tree.with_misc("ArcProb", ["0.48", "0.9"])))
    page = cmtb("show", file).out
    assert ">obl 48%<" in page and "less than 50% likely, and the figure" in legend_of(page)
    assert "No arc is less probable than 20%" in cmtb("show", file, "--doubt", 0.2).out


def test_a_page_says_that_it_has_only_the_first_sentences(cmtb, write):
    file = write("many.conllu", format_conllu(tree_of("a", [0])) * 51)
    assert cmtb("show", file).out.count("the first 50 of 51 sentences") == 2
    assert "the first" not in cmtb("show", file, "--limit", 51).out


def test_the_rows_of_a_table_add_up_to_its_caption(cmtb, write):
    heads = [0, *[1] * 20]
    gold, predicted = (
        write(name, format_conllu(tree_of("a " * 21, heads, " ".join(["root", *labels]))))
        for name, labels in (("a", ["dep"] * 20), ("b", [f"dep:{n}" for n in range(20)]))
    )
    page = cmtb("show", gold, "--against", predicted).out
    assert "Wrong arcs: 20" in page and sum(map(int, re.findall(r"<td>(\d+)</td>", page))) == 20


def test_a_partial_tree_shows_what_is_known():
    sentence = Sentence.from_words("a b c d".split())
    line = line_of(replace(sentence, heads=(2, None, None, 2), labels=("det", "_", "obj", "_")))
    arcs = {placed.arc[:3] for placed in line.arcs}
    assert arcs == {(1, 0, "det"), (None, 2, "obj"), (1, 3, "?")}
    assert [placed.word.style for placed in line.words] == ["", "loose", "loose", ""]


@given(st.data())
def test_the_differences_are_the_mistakes_that_scoring_counts(data):
    gold = data.draw(trees(max_words=4))
    predicted = data.draw(trees(max_words=4).filter(lambda tree: len(tree) == len(gold)))
    counts = tally([gold], [predicted], punctuation=True)
    words, attached, labelled = len(gold), counts["UAS"].right[0], counts["LAS_full"].right[0]
    wrong = [one for found in differences([gold], [predicted]) for one in found.arcs.values()]
    assert (len(wrong), sum(c.wrong_head for c in wrong)) == (words - labelled, words - attached)


def test_what_the_gold_leaves_blank_is_no_difference():
    tree = tree_of("a b c", [2, 0, 2], "det root obj")
    partial = replace(Sentence.from_words(tree.words), heads=(2, None, None))
    assert differences([partial], [tree]) == []
    assert differences([tree], [partial])[0].arcs[2] == Confusion("obj", "_", True)


def test_words_are_matched_across_other_splits():
    gold = [tree_of("it s here", [3, 3, 0]), tree_of("go on", [0, 1]), tree_of("now", [0])]
    predicted = [tree_of("its here", [2, 0]), tree_of("go on now", [0, 1, 1])]
    first, second, third = differences(gold, predicted)
    assert (first.unmatched, first.arcs, first.predicted) == ({0, 1}, {}, predicted[:1])
    assert (second.unmatched, second.arcs, second.predicted) == (set(), {}, predicted[1:])
    assert third.arcs == {0: Confusion("root", "dep", True)}


def test_show_against_counts_all_confusions_and_draws_the_first(cmtb, write):
    text = CLEAN.replace("sent_id = ", "sent_id = s")
    wrong = text.replace("4\tnsubj", "4\t<b>").replace("2\tnsubj", "2\t<b>").replace("NUM", "ADJ")
    files = write("gold.conllu", text), "--against", write("predicted.conllu", wrong)
    outcome = cmtb("show", *files, "--limit", 1)
    assert outcome.err == "Drew 1 of 2 sentences that differ.\n"
    cells = re.findall(r"<td>([^<\n]+)</td>", outcome.out)
    assert cells == ["2", "nsubj", "&lt;b&gt;", "right", "1", "NUM", "ADJ"]
    assert re.findall(r"<h2><bdi>(.*?)<", outcome.out) == ["s2"]
    marked = set(re.findall(r'class="arc (missed|wrong) ?" data-word="(\d)', outcome.out))
    assert marked == {("wrong", "1"), ("missed", "1")}


def test_show_against_takes_other_splits_but_no_other_text(cmtb, write):
    gold = write("gold.conllu", format_conllu(tree_of("it s here", [3, 3, 0])))
    joined = write("joined.conllu", format_conllu(tree_of("its here", [2, 0])))
    assert "Predicted, split otherwise" in cmtb("show", gold, "--against", joined).out
    outcome = cmtb("show", gold, "--against", write("other.conllu", CLEAN))
    assert outcome.status == 1 and "other.conllu, sentence 1 (line 2) goes on with" in outcome.err
