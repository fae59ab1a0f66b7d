import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.glosses import GlossTable, Meaning, gloss_of, stem_morph
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from tests.glossed import glossed

TABLE = GlossTable()


@pytest.mark.parametrize(
    ("gloss", "reading", "features"),
    [
        ("3>2-bring_out-NPST", "bring out", "Person=3 Person[obj]=2 Tense=Pres"),
        ("child.Plur.3SingGen", "child", "Number[psor]=Sing Person[psor]=3"),
        ("MIDAPPL1do", "do", "Voice=Mid"),
        ("1PL.SeatIPFV", "eat", "Aspect=Imp Number=Plur Person=1"),
        ("come-PST[.3SG.S]", "come", "Number=Sing Person=3 Tense=Past"),
        ("O1- hear -S3PL", "hear", "Number=Plur Person=3 Person[obj]=1"),
        ("2SG.POSS-hand-LOC2", "hand", "Case=Loc Number[psor]=Sing Person[psor]=2"),
        ("house-pl-all", "house", "Case=All Number=Plur"),
        ("ᴇʀɢ-dog", "dog", "Case=Erg"),
        ("дом-МН-РОД", "дом", "Case=Gen Number=Plur"),
        ("рыба-АСС", "рыба", ""),
        ("рыба-AСС", "рыба", "Case=Acc"),
        ("INAC-se_lever", "se lever", "Aspect=Imp"),
        ("INC-E3S-hacer", "hacer", "Aspect=Imp Number=Sing Person=3"),
        ("to_help-FUT", "help", "Tense=Fut"),
        ("go/walk(far)-PROX.FUT", "go", "Tense=Fut"),
        ("***-PST", "", "Tense=Past"),
        ("I-ERG", "I", "Case=Erg"),
        ("II-go", "go", ""),
    ],
)
def test_the_lexical_part_is_read_and_the_labels_give_features(gloss, reading, features):
    found = TABLE.read(gloss)
    assert (found.reading, found.lexical, found.tag) == (reading, True, None)
    assert " ".join(found.features) == features


@pytest.mark.parametrize(
    "gloss", ["I", "a", "top", "car", "Ben", "OK", "100", "в", "род", "on.top", "mother-in-law"]
)
def test_a_word_that_looks_like_a_label_stays_a_word(gloss):
    found = TABLE.read(gloss)
    assert found.labels == () and found.reading == gloss.replace(".", " ").replace("-", " ")


@pytest.mark.parametrize(
    ("gloss", "reading", "tag"),
    [
        ("3SG.F", "she", "PRON"), ("1p", "we", "PRON"), ("1sg.dat", "me", "PRON"),
        ("POSS.3PL", "their", "PRON"), ("1Sing.RecPast", "did", "AUX"),
        ("3Plur.Sub", "should", "AUX"),
        ("=ERG", "by", "ADP"), ("=top", "as for", "PART"), ("DEF.M.ACC=", "the", "DET"),
        ("DEM.DIST", "that", "DET"), ("NEG.IPFV", "not", "PART"), ("Cop", "is", "AUX"),
        ("ZZZ", "", None),
    ],
)  # fmt: skip
def test_a_word_that_is_only_labels_has_a_tag_and_a_function_word(gloss, reading, tag):
    found = TABLE.read(gloss)
    assert (found.reading, found.lexical, found.tag) == (reading, False, tag)


def test_no_spelling_has_two_meanings_and_all_tags_are_universal():
    rows = [row.split("\t") for row in TABLE.to_json()["rows"]]
    spellings = [name for row in rows for name in (row[0], *row[1].split()) if name != "_"]
    assert len(spellings) == len(set(spellings))
    assert {row[4] for row in rows} <= {"_", *UNIVERSAL_TAGS}
    assert {word.upper() for row in rows for word in row[2].split()} <= {"_", *spellings}


@given(st.text("13SPAGLeo.-=_>[]() ?*/éЯ²", max_size=14))
def test_any_text_is_read_and_has_each_feature_once(gloss):
    names = [feature.partition("=")[0] for feature in TABLE.read(gloss).features]
    assert len(names) == len(set(names))


def test_a_corpus_shows_its_traditions():
    french = GlossTable.for_corpus([glossed("a/INAC-voir b/ACC-voir")])
    assert french.read("ACC-voir").features == ("Aspect=Perf",)
    bantu = GlossTable.for_corpus([glossed("a/5.eye b/6.eye c/7.thing d/9.lake e/14.honey")])
    assert bantu.read("1S-go").features == () and bantu.read("1sgS-go").features
    assert GlossTable.for_corpus([glossed("a/dog-ACC b/1S-go")]) == TABLE


def test_a_stored_table_holds_all_its_rows():
    table = TABLE.edited({"ZZ": Meaning("ERG", ("Case=Erg",), "ADP", "by"), "TOP": None})
    stored = json.loads(json.dumps(table.to_json()))
    assert GlossTable.from_json(stored) == table == pickle.loads(pickle.dumps(table))
    stored["rows"] = [row for row in stored["rows"] if not row.startswith("DAT")]
    assert GlossTable.from_json(stored).read("dog-ZZ-DAT").features == ("Case=Erg",)


def test_the_whole_gloss_comes_from_the_morphemes_and_shows_a_clitic():
    sentence = replace(
        glossed("a =b c d e f"),
        misc=(
            "Gloss=go|MGloss=go-PST",
            "Gloss=ERG",
            "Gloss=ran|MGloss=_-PST",
            "Gloss=?",
            "_",
            "Gloss=TOP",
        ),
        other_lines=((4, "5-6\tef" + "\t_" * 8),),
    )
    found = [gloss_of(sentence, index) for index in range(6)]
    assert found == ["go-PST", "=ERG", "ran-_-PST", None, None, "=TOP"]


def test_the_stem_is_the_morph_with_the_lexical_gloss():
    sentence = glossed("nakelos/3>2-see-PST/nanana-kel-os kelo/see.PST/H-kel o/see")
    assert [stem_morph(sentence, index, TABLE) for index in range(3)] == ["kel", "kel", None]
