import json
from dataclasses import replace

import numpy as np
import pytest
from udtools import udeval

from cmtb_plugin.corpus.authorship import COLUMNS, Author, with_record
from cmtb_plugin.corpus.conll import format_conllu, read_trees, write_conllu
from cmtb_plugin.corpus.links import Links
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.bootstrap import changes, paired_bootstrap
from cmtb_plugin.evaluation.file_scores import score_files
from cmtb_plugin.evaluation.link_scores import score_link_files, score_links
from cmtb_plugin.evaluation.parse_scores import METRICS, score_trees
from cmtb_plugin.paper.results import f_score, summarize
from tests.support import CLEAN, DEV, tree_of

GOLD = tree_of(
    "my cat + sleeps .",
    [2, 4, 4, 0, 4],
    "nmod:poss nsubj dep root punct",
    "PRON NOUN SYM VERB PUNCT",
)
FOUND = tree_of(GOLD.words, [2, 4, 2, 0, 2], "nmod obj dep root punct", "DET NOUN SYM VERB PUNCT")


def test_only_punctuation_is_left_out():
    scores = score_trees([GOLD], [FOUND])
    assert (scores.uas, scores.las, scores.las_full, scores.upos) == (75, 50, 25, 80)


def test_other_words_are_scored_by_f1():
    found = tree_of(
        "my cat +sleeps .", [2, 3, 0, 3], "nmod nsubj root punct", "PRON NOUN VERB PUNCT"
    )
    scores = score_trees([GOLD], [found])
    assert (scores.uas, scores.las, scores.las_full) == pytest.approx((200 / 7, 200 / 7, 0))
    assert scores.words == pytest.approx(600 / 9)


def inflected(tree, generator, share):
    """With lemmas and features that follow from the words, but for a share that is random."""

    def chosen(options):
        return tuple(
            options[generator.integers(len(options)) if generator.random() < share else len(w) % 4]
            for w in tree.words
        )

    features = "_", "Case=Nom|Number=Sing", "Number=Sing|Case=Nom|Style=Rare", "Case=Acc"
    return replace(tree, lemmas=chosen(("_", "a", "b", "c")), features=chosen(features))


@pytest.mark.parametrize("split", ["alike", "words", "range", "sentences"])
def test_with_punctuation_the_scores_are_udeval_s(split, tmp_path):
    generator, spoilt = np.random.default_rng(0), []
    gold = [inflected(tree, generator, 0) for tree in read_trees(DEV)]
    for tree in gold:
        root = tree.heads.index(0) + 1
        heads = tuple(root if head and generator.random() < 0.2 else head for head in tree.heads)
        labels, tags = (
            tuple(generator.choice(others) if generator.random() < 0.2 else x for x in column)
            for column, others in ((tree.labels, ["obj", "det"]), (tree.tags, ["X"]))
        )
        tree = replace(inflected(tree, generator, 0.2), heads=heads, labels=labels, tags=tags)
        first, second, *rest = tree.words
        if split == "words" and second[1:]:
            tree = replace(tree, words=(first + second[0], second[1:], *rest))
        if split == "range":
            token = 0, f"1-2\t{first}{second}" + "\t_" * 8
            tree = replace(tree, words=(first, "other", *rest), other_lines=(token,))
        spoilt.append(tree)
    if split == "sentences":
        spoilt[:1] = [tree_of([word], [0]) for word in gold[0].words]
    paths = tmp_path / "gold", tmp_path / "found"
    for trees, path in zip((gold, spoilt), paths, strict=True):
        write_conllu(trees, path)
    theirs = udeval.evaluate(*map(udeval.load_conllu_file, paths))
    ours = score_files(*paths, punctuation=True)
    assert 5 < ours["MLAS"] < ours["BLEX"] < ours["UAS"] < 95
    del ours["LAS_full"]
    assert len(ours) == 9 and ours == pytest.approx({n: 100 * theirs[n].f1 for n in ours})


def test_single_features_are_counted_one_by_one():
    gold = replace(GOLD, features=("Poss=Yes|Person=1", "NounClass=Bantu1", "_", "Mood=Ind", "_"))
    found = replace(GOLD, features=("Poss=Yes", "NounClass=Bantu1", "_", "_", "Mood=Ind"))
    assert score_trees([gold], [found]).features == pytest.approx((200 / 3, 50, 400 / 7))


def test_what_the_gold_trees_leave_blank_is_not_scored():
    partial = Sentence(
        **vars(GOLD)
        | {"heads": (2, 4, None, 0, 4), "labels": ("nmod", "_", "_", "root", "punct")}
        | {"tags": ("_",) * 5}
    )
    scores = score_trees([partial], [FOUND])
    assert (scores.uas, scores.las) == pytest.approx((75, 200 / 3))
    assert "UPOS" not in scores.named()
    # A head that the prediction lacks is wrong.
    assert score_trees([GOLD], [partial]).uas == 75


@pytest.mark.parametrize(
    ("column", "withheld"),
    [
        (None, ""),
        ("tags", "UPOS MLAS"),
        ("lemmas", "Lemmas BLEX"),
        ("features", "UFeats MLAS"),
        ("heads", "UAS LAS LAS_full MLAS BLEX"),
    ],
)
def test_a_column_that_the_parser_was_handed_has_no_score(column, withheld, cmtb, write):
    tree = replace(GOLD, lemmas=GOLD.words, features=("Case=Nom",) * 5)
    given = Author.USER if column == "heads" else Author.INPUT
    authors = {name: [given if name == column else Author.MODEL] * 5 for name in COLUMNS}
    files = (
        write("gold", format_conllu(tree)),
        write("x", format_conllu(with_record(tree, authors))),
    )
    _, out, err = cmtb("score", *files, "--json")
    assert {*METRICS, "Sentences"} - set(json.loads(out)) == set(withheld.split())
    assert ("--afresh" in err) == bool(withheld)


def test_a_column_that_the_gold_trees_lack_has_no_score(cmtb):
    _, out, err = cmtb("score", DEV, DEV)
    assert out.split()[::2] == ["UAS", "LAS", "LAS_full", "UPOS", "Words", "Sentences"]
    assert "has no features, lemmas" in err


def test_files_with_different_text_are_refused(tmp_path):
    write_conllu([GOLD], tmp_path / "other")
    with pytest.raises(CmtbError, match="do not hold the same text"):
        score_files(DEV, tmp_path / "other")


def test_link_scores(write):
    gold, found = write("gold", "0-0 1-1 2p2 3-3\n"), write("found", "0-0 2-2 4-4 4-5\n")
    scores = score_link_files(gold, found)
    assert (scores.precision, scores.recall, scores.aer) == pytest.approx((50, 100 / 3, 400 / 7))
    assert score_link_files(gold, found, write("scope", "0 1 2 3\n")).precision == 100


def test_a_summary_counts_by_tag_and_length():
    summary = summarize([GOLD], [FOUND])
    assert summary["groups"] == [[4], [3], [2], [1]]
    assert summary["lengths"]["1"] == [2, 2, 0]
    assert (f_score([summary], "tags", "VERB"), f_score([summary], "tags", "NOUN")) == (100, 0)


def test_the_bootstrap_interval_is_near_the_normal_one():
    generator = np.random.default_rng(0)
    words, ours, theirs = np.full(100, 200), *generator.binomial(200, [[0.8], [0.75]], (2, 100))
    gains = (ours - theirs) / 2
    error = 1.96 * gains.std() / 10
    expected = gains.mean(), gains.mean() - error, gains.mean() + error
    assert paired_bootstrap((ours - theirs, words)) == pytest.approx(expected, abs=0.06)


def test_a_change_is_clear_only_with_enough_sentences():
    for copies, is_clear in ((9, False), (10, True)):
        found = changes([GOLD] * copies, [FOUND] * copies, [GOLD] * copies)
        assert (found["LAS"][:2], found["LAS"].is_clear) == ((40, 100), is_clear)


@pytest.mark.parametrize(
    "score",
    [
        lambda: score_trees([], []),
        lambda: score_trees([GOLD], []),
        lambda: score_trees([], [GOLD]),
        lambda: score_links([], []),
        lambda: score_links([Links(frozenset(), frozenset())], []),
    ],
)
def test_scoring_nothing_is_a_mistake_of_the_user(score):
    with pytest.raises(CmtbError):
        score()


@pytest.mark.parametrize(("usual", "other"), [("root", "ROOT"), ("obj", "dobj"), ("DET", "det")])
def test_a_label_or_tag_of_another_set_is_named_with_its_file(usual, other, write, caplog):
    text = CLEAN.replace("PRON\t_\t_", "PRON\t_\tPronType=Prs")
    clean, odd = write("clean", text), write("odd", text.replace(usual, other))
    score_files(odd, odd)
    score_files(clean, write("subtyped", CLEAN.replace("nsubj", "csubj:own")))
    assert not caplog.messages
    score_files(clean, odd)
    score_files(odd, clean)
    assert [text.startswith(str(odd)) and f": {other} (" in text for text in caplog.messages] == [
        True,
        True,
    ]
