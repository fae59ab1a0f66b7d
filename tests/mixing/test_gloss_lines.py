from collections import Counter

from cmtb_plugin.corpus.glosses import GlossTable, glosses_of
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from cmtb_plugin.mixing.gloss_lines import gloss_lines
from tests.glossed import glossed

TREE = glossed(
    "The otter pushed our boat to the island .",
    lemmas="the otter push we boat to the island .",
    tags="DET NOUN VERB PRON NOUN ADP DET NOUN PUNCT",
    features="Definite=Def|PronType=Art Number=Sing Tense=Past|VerbForm=Fin "
    "Number=Plur|Person=1|Poss=Yes|PronType=Prs Number=Sing _ Definite=Def|PronType=Art _ _",
    labels="det nsubj root nmod:poss obj case det obl punct",
).as_tree(heads=(2, 3, 0, 5, 3, 8, 8, 3, 3))
LINES = gloss_lines([TREE] * 400, "en", 1)


def words(lines):
    table = GlossTable()
    for line in lines:
        glosses = [table.read(gloss or "") for gloss in glosses_of(line)]
        for number, (gloss, head) in enumerate(zip(glosses, line.heads, strict=True), 1):
            yield gloss, line.labels[number - 1], glosses[head - 1].reading, number < head


def test_a_seed_gives_the_same_lines_and_another_seed_others():
    assert LINES[:20] == gloss_lines([TREE] * 20, "en", 1) != gloss_lines([TREE] * 20, "en", 2)


def test_the_trees_keep_their_relations_and_cases_mark_the_right_ones():
    roles = Counter((gloss.reading, label) for gloss, label, _, _ in words(LINES))
    assert {label for reading, label in roles if reading == "boat"} <= {
        "obj",
        "dislocated",
        "reparandum",
    }
    assert roles["boat", "obj"] > 150 and roles["otter", "nsubj"] > 150
    ergatives = {label for gloss, label, _, _ in words(LINES) if "ERG" in gloss.labels}
    assert {"nsubj", "case"} <= ergatives and not ergatives & {"obj", "obl"}
    assert {label.split(":")[0] for line in LINES for label in line.labels} <= UNIVERSAL_LABELS
    assert {tag for line in LINES for tag in line.tags} <= UNIVERSAL_TAGS


def test_adpositions_mostly_follow_where_objects_precede():
    orders = Counter()
    for line in LINES:
        sides = {label: before for _, label, _, before in words([line])}
        if {"obj", "case"} <= set(sides):
            orders[sides["obj"], sides["case"]] += 1
    assert orders[True, False] > 2 * orders[True, True]
    assert orders[False, True] > 2 * orders[False, False]


def test_a_language_that_nobody_glosses_in_keeps_its_order():
    lines = gloss_lines([TREE] * 50, "tr", 1)
    sides = {(label, before) for _, label, _, before in words(lines) if label in ("nsubj", "obj")}
    assert sides == {("nsubj", True), ("obj", False)}
