from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.authorship import (
    COLUMNS,
    Author,
    authors_of,
    handed_columns,
    is_checked,
    is_touched,
    new_words,
    users_part,
    with_checked,
    with_record,
    without_record,
)
from cmtb_plugin.corpus.checked import checked_among
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.copies import without_copies
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from tests.support import FORMATS, tree_of, trees


def recorded(tree):
    return with_record(tree, {column: [Author.MODEL] * len(tree) for column in COLUMNS})


def edited(sentence, word, **cells):
    """`word` counts from 1."""
    columns = {name: list(getattr(sentence, name)) for name in cells}
    for name, cell in cells.items():
        columns[name][word - 1] = cell
    return Sentence(**vars(sentence) | {name: tuple(own) for name, own in columns.items()})


def commented(sentence, *comments):
    return replace(sentence, other_lines=(*((0, c) for c in comments), *sentence.other_lines))


def users_cells(sentence):
    return {
        (column, word)
        for column, authors in authors_of(sentence).items()
        for word, author in enumerate(authors, 1)
        if author == Author.USER
    }


def rearranged(rows, heads):
    """As an editor leaves them: rows of sentences, each given as (sentence, number)."""
    columns = (*COLUMNS, "words", "fine_tags", "enhanced", "misc")
    cells = {name: tuple(getattr(s, name)[number - 1] for s, number in rows) for name in columns}
    return Sentence(**cells | {"heads": tuple(heads)})


PARSE = recorded(
    replace(
        tree_of("vi ser den gamla katten", [2, 0, 5, 5, 2], "nsubj root det amod obj"),
        features=("Case=Nom|Number=Plur", "_", "_", "_", "_"),
        misc=("Gloss=we", "_", "_", "_", "SpaceAfter=No"),
    )
)


def test_a_stored_record_is_read_as_it_was_written():
    untouched, corrected = read_trees(FORMATS / "record-1.conllu")
    assert not is_touched(untouched) and handed_columns(untouched) == {"tags"}
    assert users_cells(corrected) == {("heads", 3), ("labels", 3), ("lemmas", 4), ("tags", 4)}


@given(trees(), st.data())
def test_any_new_head_is_known_even_among_words_that_are_alike(tree, data):
    words = data.draw(st.lists(st.sampled_from("ab"), min_size=len(tree), max_size=len(tree)))
    parse = recorded(replace(tree, words=tuple(words)))
    assert not is_touched(parse) and without_record(parse).misc == tree.misc
    for word, old in enumerate(parse.heads, 1):
        for head in set(range(len(tree) + 1)) - {word, old}:
            assert users_cells(edited(parse, word, heads=head)) == {
                ("heads", word),
                ("labels", word),
            }


@pytest.mark.parametrize(
    ("column", "values"), [("tags", UNIVERSAL_TAGS), ("labels", UNIVERSAL_LABELS)]
)
def test_no_two_of_ud_s_values_share_a_checksum(column, values):
    records = {recorded(edited(PARSE, 1, **{column: value})).misc for value in values}
    assert len(records) == len(values)


def test_an_editor_may_sort_misc_and_features():
    misc = tuple("|".join(sorted(items.split("|"))) for items in PARSE.misc)
    saved = edited(replace(PARSE, misc=misc), 1, features="Number=Plur|Case=Nom")
    assert misc != PARSE.misc and not is_touched(saved)
    assert without_record(saved).misc == ("Gloss=we", "_", "_", "_", "SpaceAfter=No")


def test_a_mended_typo_leaves_the_arcs_of_its_dependents_the_model_s():
    mended = edited(PARSE, 5, words="kattan")
    assert (users_cells(mended), new_words(mended)) == (set(), [4])


def test_splitting_and_joining_give_the_user_only_the_arcs_that_they_made():
    rows = [(PARSE, number) for number in (1, 1, 2, 3, 4, 5)]
    split = edited(rearranged(rows, [3, 1, 0, 6, 6, 3]), 2, words="i", labels="fixed")
    assert users_cells(split) == {("heads", 2), ("labels", 2)}
    joined = rearranged([(PARSE, number) for number in (1, 2, 4, 5)], [2, 0, 4, 2])
    assert users_cells(joined) == set()
    half = edited(
        rearranged([(PARSE, number) for number in (3, 4, 5)], [3, 3, 0]), 3, labels="root"
    )
    assert users_cells(half) == {("heads", 3), ("labels", 3)}
    rows = [(PARSE, number) for number in (*range(1, 6), *range(1, 6))]
    two = rearranged(rows, [2, 0, 5, 5, 2, 7, 2, 10, 10, 7])
    assert users_cells(two) == {("heads", 7), ("labels", 7)}


def test_an_emptied_cell_asks_for_a_guess_unless_it_is_feats():
    assert users_cells(edited(PARSE, 1, heads=None, tags="_")) == set()
    assert users_cells(edited(PARSE, 1, features="_")) == {("features", 1), ("tags", 1)}


@pytest.mark.parametrize("comment", ["# checked = yes", "#Checked", "# CHECKED: Awa, 3 May"])
def test_all_of_a_checked_sentence_is_the_user_s(comment):
    assert users_part(commented(PARSE, comment)).heads == PARSE.heads


@pytest.mark.parametrize("comment", ["# checked = No", "# checked =", "# checked the gloss only"])
def test_other_comments_are_no_mark(comment):
    assert not is_checked(commented(PARSE, comment))
    assert set(users_part(commented(PARSE, comment)).heads) == {None}


KINDS = {
    "-": PARSE,
    "a": edited(PARSE, 3, heads=4),
    "t": edited(PARSE, 3, tags="DET"),
    "y": with_checked(PARSE),
    "n": with_checked(edited(PARSE, 3, heads=4), "no"),
    "g": without_record(PARSE),
}


@pytest.mark.parametrize(
    ("file", "which", "expected"),
    [
        ("a-ataa", None, "111111"),
        ("aa-aaa" + "-" * 20 + "a", None, "111111" + "0" * 21),
        ("a" + "-" * 9, None, "0" * 10),
        ("a-" * 10, None, "0" * 20),
        ("t" * 10, None, "0" * 10),
        ("y" * 8 + "--", None, "1" * 8 + "00"),
        ("aana", None, "1101"),
        ("-atyng", "marked", "000101"),
        ("-atyng", "changed", "011101"),
        ("-atyng", "all", "111101"),
    ],
)
def test_which_sentences_count_as_checked(file, which, expected):
    found = checked_among([KINDS[kind] for kind in file], which)
    assert "".join(str(int(yes)) for yes in found) == expected


def test_of_copies_a_person_s_latest_counts(caplog):
    def copy(head, user, time):
        comments = "# sent_id = 1", f"# user_id = {user}", f"# timestamp = {time}"
        return commented(edited(KINDS["g"], 3, heads=head), *comments)

    other = commented(tree_of("ja", [0]), "# sent_id = 1")
    copies = [copy(1, "awa", 20), other, copy(2, "parser", 30), copy(4, "moussa", 9)]
    assert without_copies(copies) == copies[:2]
    assert "copies that disagree: 1" in caplog.text
