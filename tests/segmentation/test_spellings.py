"""The sentences are in an invented language."""

import pytest

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.letters import learn_letters
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from tests.segmentation.support import NOUNS, words


def split(text, language="qaa", layout="paragraphs"):
    found = read_raw_text(enumerate(text.split("\n"), 1), "text", language, layout)
    return " | ".join(" ".join(sentence.words) for sentence in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tá:ne mosó:'a, ni: kerin", "Tá:ne|mosó:'a|,|ni|:|kerin"),
        ("Ba³ ke²rin⁴² ma˧˥ so꞉ta 10²", "Ba³|ke²rin⁴²|ma˧˥|so꞉ta|10|²"),
        ("ku=badal =t i= a=e=ni. 1=1 ==Ni==", "ku=badal|=t|i=|a=e=ni|.|1|=|1|==|Ni|=="),
        ("ba\uf1a0dal", "ba\uf1a0dal"),
    ],
)
def test_some_marks_are_letters_in_any_language(text, expected):
    assert words(Segmenter("qaa"), text) == expected


@pytest.mark.parametrize("mark", "+@&$*^%~≠|")
def test_a_text_shows_that_a_symbol_is_a_letter(mark):
    text = "T+ri k+ta so+. Ba+dal ni 3+4.".replace("+", mark)
    assert split(text) == "T+ri k+ta so+ . | Ba+dal ni 3 + 4 .".replace("+", mark)


@pytest.mark.parametrize("mark", "!?")
def test_a_stop_that_is_a_letter_still_ends_sentences_after_a_word(mark):
    text = "Ni !kerin !Badal !!so. !Ti ni! Ni.".replace("!", mark)
    assert split(text) == "Ni !kerin !Badal !!so . | !Ti ni ! | Ni .".replace("!", mark)


def test_a_stop_ends_words_if_sentences_go_on_after_it():
    assert split("Ba?dal so? ke?rin ti?, mu?gok ni?.") == "Ba?dal so? ke?rin ti? , mu?gok ni? ."


@pytest.mark.parametrize(
    "text",
    [
        "ba/dal ke/rin mu/gok /a/ /e/ /i/",
        "*badal* *kerin* #mugok #so #ti @ba @ke @mu",
        "Badal!Kerin Mugok!Ni Tipem!So",
        "ba&apos;dal ke&apos;rin mu&apos;gok",
        "ባዳል፡ከሪን ሙጎክ፡ቲ ሶ፡ባ ba—dal ke—rin mu—gok ba(s) ke(s) mu(s)",
        "a+b c+d e+f " + " ".join(a + b for a in NOUNS for b in NOUNS),
    ],
)
def test_marks_in_their_usual_uses_are_no_letters(text):
    assert learn_letters([text]) == {}


def test_a_language_with_conventions_learns_no_letters_from_its_input():
    assert split("a+b c+d e+f", "en") == "a + b c + d e + f"


def test_letters_are_learned_from_text_or_trees_and_handed_on():
    by_text = make_segmenter("qaa", ["t+ri k+ta m+k+"])
    by_trees = make_segmenter("qaa", trees=[Sentence.from_words(["t+ri", "k+ta", "m+k+"])])
    for start in (by_text, by_trees):
        assert words(make_segmenter("qaa", ["ni"], start=start), "hik+") == "hik+"


def test_what_the_user_states_wins(write):
    stated = write("own.txt", "Letters: ' :\nnon-final letters: !\npunctuation: + -\n")
    segmenter = make_segmenter("qaa", ["t+ri k+ta m+k+"], exceptions=stated)
    assert words(segmenter, "'ba: !so! t+ri ke-rin'") == "'ba:|!so|!|t|+|ri|ke|-|rin'"
    assert words(segmenter, "https://a.se 10:30") == "https://a.se|10:30"


PAGE = """\
Kerin

Badal ni mugok tipem sodal kegok ni barin
mudal tirin ni sopem. Kerin ni badal tigok
sorin kepem ni bagok murin tidal ni kedal
bapem ni mupem sogok tirin. Mudal ni bagok
kepem ni sodal.
Sopem ni barin"""


def test_wrapped_text_is_joined_by_default_up_to_its_short_lines():
    sentences = split(PAGE).split(" | ")
    assert [len(sentence.split()) for sentence in sentences] == [1, 13, 18, 7, 3]
    assert len(split(PAGE, layout="sentences").split(" | ")) == 7


def test_lines_of_one_length_without_stops_stay_apart():
    assert len(split(PAGE.replace(".", "").lower()).split(" | ")) == 7


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ba-\ndal ke\u00ad\nrin mu- \n  gok", "badal kerin mugok"),
        ("so-\nso ni Ba-\nKerin", "so-so ni Ba-Kerin"),
        ("el-badal ni el-\nkerin", "el-badal ni el-kerin"),
        ("ni -\nso 3-\n4", "ni - so 3 - 4"),
    ],
)
def test_a_word_that_is_broken_at_a_lines_end_is_one(text, expected):
    assert split(text, layout="wrapped") == expected


@pytest.mark.parametrize(("unit", "length"), [("ni so ", 50), ("ni so ba ke , ", 15), ("👍", 100)])
def test_text_without_stops_is_cut_into_stretches(unit, length):
    stretches = split(unit * 1000).split(" | ")
    assert {len(stretch.split()) for stretch in stretches[:-1]} == {length}
    assert "".join(stretches).replace(" ", "") == (unit * 1000).replace(" ", "")


def test_the_lack_of_stops_is_named_once_with_its_line(caplog):
    split("Ni.\n" + ("ni so " * 200 + "\n") * 2)
    assert caplog.text.count("without punctuation") == caplog.text.count("line 2") == 1
