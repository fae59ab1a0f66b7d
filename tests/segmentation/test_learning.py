import json
import pickle
from dataclasses import replace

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


@pytest.mark.parametrize(("version", "own"), [(1, "t|+|ri|loy"), (2, "t+ri|lo|di")])
def test_every_stored_format_opens(version, own):
    stored = (FORMATS / f"segmenter-{version}.json").read_text("utf-8")
    segmenter = Segmenter.from_json(json.loads(stored))
    assert sentences(segmenter, TEXT) == LEARNED
    assert words(segmenter, "'C++ ra' ni' t+ri loy") == f"'|C++|ra'|ni|'|{own}"


def test_a_few_trees_add_to_what_more_have_taught(learned):
    tuned = make_segmenter("qaa", trees=corrected("Kerin loy=lo+di|.", "Ni badal|."), start=learned)
    assert sentences(tuned, TEXT) == LEARNED and words(tuned, "loy") == "lo|di"


def test_later_trees_win_where_they_disagree(learned):
    tuned = make_segmenter("qaa", trees=corrected(*["Ni zoy ab ul|."] * 30), start=learned)
    assert words(tuned, "zoy ab ul el-fanu wabadal") == "zoy|ab|ul|el-|fanu|wa|badal"


def test_the_same_trees_again_add_no_layer(learned):
    assert make_segmenter("qaa", trees=TREES, start=learned).fingerprint == learned.fingerprint


def test_glossed_text_teaches_its_clitics_and_prosodic_marks():
    glossed = corrected(*(f"{noun}lo={noun}+lo ni {noun} ?//" for noun in NOUNS))
    segmenter = make_segmenter("qaa", glossed=glossed)
    assert sentences(segmenter, "fanulo ni ?// vosh ni ?//") == ["fanu|lo|ni|?//", "vosh|ni|?//"]


def labelled(*texts):
    """As a language model writes them: the clitics "wa" and "di" get a function word's tag."""
    tags = {"wa": "CCONJ", "di": "AUX", ".": "PUNCT"}
    return [
        replace(sentence, tags=tuple(tags.get(word, "NOUN") for word in sentence.words))
        for sentence in corrected(*texts)
    ]


GOOD_TEACHER = labelled(*(f"{noun} zoy=zo+di wa{noun}=wa+{noun}|." for noun in NOUNS))


def test_a_model_teaches_multiword_tokens_but_no_sentence_ends():
    ends = labelled(*(f"{noun} ni ;" for noun in NOUNS))
    segmenter = make_segmenter("qaa", model_labelled=GOOD_TEACHER + ends)
    assert sentences(segmenter, "zoy ; wabadal.") == ["zo|di|;|wa|badal|."]


@pytest.mark.parametrize(
    "habit",
    [
        "{0} ni {0}, zoy.",
        "{0}~ni zoy|.",
        "{0[0]}|{0[1]}|{0[2]}{0[3]}{0[4]} ni|.",
        "{0}={0[0]}{0[1]}+{0[2]}{0[3]}{0[4]} ni|.",
    ],
)
def test_a_bad_teachers_habits_are_not_learned(habit):
    bad = labelled(*(habit.format(noun) for noun in NOUNS * 2))
    assert make_segmenter("qaa", trees=bad).layers
    assert not make_segmenter("qaa", model_labelled=bad).layers


def test_a_teacher_that_splits_a_word_now_so_and_now_so_is_not_followed():
    splits = ["{0}={0}+di", "{0}=wa+{0}", "{0}"]
    bad = labelled(*(split.format(noun) for noun in NOUNS for split in splits))
    assert not make_segmenter("qaa", model_labelled=bad).layers


def test_a_teacher_whom_the_users_trees_contradict_is_left_out():
    trees = corrected("Zoy wabadal ni|.")
    segmenter = make_segmenter("qaa", trees=trees, model_labelled=GOOD_TEACHER)
    assert words(segmenter, "zoy wafanu") == "zoy|wafanu"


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
