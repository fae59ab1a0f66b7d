import json
import pickle

import pytest

from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_pairs
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines
from tests.segmentation.support import NOUNS, TREES, corrected, words
from tests.support import FORMATS

TEXT = "El-fanu zoy ab ul wabadal ; Kerin ni el-vosh."
LEARNED = ["El-|fanu|zo|di|ab ul|wa|badal|;", "Kerin|ni|el-|vosh|."]


def sentences(segmenter, text):
    return ["|".join(w for token in s for w in token.words) for s in segmenter.sentences(text)]


@pytest.fixture(scope="module")
def learned():
    return make_segmenter("qaa", trees=TREES)


def test_trees_teach_cuts_multiword_tokens_words_with_spaces_and_sentence_ends(learned):
    assert sentences(Segmenter("qaa"), TEXT) == ["El-fanu|zoy|ab|ul|wabadal|;|Kerin|ni|el-vosh|."]
    assert sentences(learned, TEXT) == LEARNED


def test_what_the_trees_do_not_show_stays_as_the_default_has_it(learned):
    text = "Dr. Ö (3,5 %) sa: «猫が魚を食べる» 👋🏿! Gabi-gabi?"
    assert learned.sentences(text) == Segmenter("qaa").sentences(text)


def test_one_odd_sentence_makes_no_rule():
    trees = corrected("Hon bor i Nord|-|Norge nu|.", *["Vi läser en bok|."] * 19)
    assert words(make_segmenter("sv", trees=trees), "Ett tv-spel.") == "Ett|tv-spel|."


def test_trees_overrule_the_word_list_of_a_script_without_spaces():
    nouns = "แมว หมา ปลา นก เด็ก ครู".split()
    trees = corrected(*(f"{a}|กินข้าว|กับ|{b}" for a in nouns for b in nouns))
    assert words(Segmenter("th"), "แม่กินข้าวกับพ่อ") == "แม่|กิน|ข้าว|กับ|พ่อ"
    assert words(make_segmenter("th", trees=trees), "แม่กินข้าวกับพ่อ") == "แม่|กินข้าว|กับ|พ่อ"


def test_text_teaches_abbreviations_but_not_the_last_verbs_of_sentences():
    lines = [f"Ni {noun} Sinj. Bo{noun} dur." for noun in NOUNS]
    text = "Ni Sinj. Kerin dur. Ni dur."
    assert len(Segmenter("qaa").sentences(text)) == 3
    assert sentences(make_segmenter("qaa", lines), text) == ["Ni|Sinj.|Kerin|dur|.", "Ni|dur|."]


def test_text_teaches_which_apostrophes_are_letters():
    segmenter = make_segmenter("qaa", [f"{noun} ra' ni" for noun in NOUNS[:4]])
    assert words(Segmenter("qaa"), "'Ni ra' kerin' ni") == "'|Ni|ra|'|kerin'|ni"
    assert words(segmenter, "'Ni ra' kerin' ni") == "'|Ni|ra'|kerin|'|ni"


def test_text_teaches_articles_but_not_rarer_prefixes():
    lines = [f"el-{noun} ni {noun} d'{noun}" for noun in NOUNS]
    assert words(make_segmenter("qaa", lines), "El-fanu d'osh") == "El-|fanu|d'|osh"
    assert words(make_segmenter("qaa", [*lines, "ni " * 600]), "El-fanu") == "El-fanu"


def test_a_start_hands_on_its_text_and_exceptions(write, learned):
    first = make_segmenter("qaa", ["ra' ni"] * 3, exceptions=write("own.txt", "C++\nzoy = z oy"))
    second = make_segmenter("qaa", trees=TREES, exceptions=write("new.txt", "zoy"), start=first)
    assert words(second, "'El-fanu ra' C++ zoy'") == "'|El-|fanu|ra'|C++|zoy|'"
    assert sentences(make_segmenter("qaa", start=learned), TEXT) == LEARNED


def test_a_copy_splits_alike_and_has_the_same_fingerprint(learned):
    stored = json.loads(json.dumps(learned.to_json()))
    for copy in (Segmenter.from_json(stored), pickle.loads(pickle.dumps(learned))):
        assert sentences(copy, TEXT) == LEARNED
        assert copy.fingerprint == learned.fingerprint != Segmenter("qaa").fingerprint
    assert make_segmenter("qaa", trees=TREES).fingerprint == learned.fingerprint


def test_the_first_stored_format_opens():
    segmenter = Segmenter.from_json(json.loads((FORMATS / "segmenter-1.json").read_text("utf-8")))
    assert sentences(segmenter, TEXT) == LEARNED
    assert words(segmenter, "'C++ ra' ni'") == "'|C++|ra'|ni|'"


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"version": 99}, "Upgrade"),
        ({"version": 1, "language": "sv", "trees": {"x": 1}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_segmenter_is_refused(stored, message):
    with pytest.raises(CmtbError, match=message):
        Segmenter.from_json(stored)


def test_parallel_text_is_split_by_the_segmenter_and_cached_apart(learned, write):
    assert tokenize_lines(["el-fanu ab ul"], "qaa") == [("el-fanu", "ab", "ul")]
    files = (write("en.txt", "el-fanu\n"), write("qaa.txt", "el-fanu ab ul\n"))
    (pair,) = read_pairs(files, Languages("qab", "qaa"), learned)
    assert (pair.source, pair.target) == (("el-fanu",), ("el-", "fanu", "ab ul"))
