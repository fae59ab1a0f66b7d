import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.interlinear.aligning import Bundle, align
from cmtb_plugin.errors import CmtbError
from tests.corpus.interlinear.support import ANALYSIS, analysis, comments, read

TEXT = r"""\_sh v3.0  400  Text

\id story
\ref 01
\ELANBegin 00:01:02.5
\ELANEnd 64.25
\ELANParticipant Ana
\tx tamuka     sili
\mb tamu  -ka  sili
\ge heron -ERG fish
\ps n     -sfx n

\tx kesita
\mb kesi -ta
\ge see  -PST
\ps vt   -sfx

\ft The heron saw
the fish.
\nt Said twice.

\ref 02
\tx Na rumao.
"""
COMPACT = "\\t tamuka sili kesita\n\\m tamu-ka sili kesi-ta\n\\g heron-ERG fish see-PST\n"


def test_a_wrapped_record_is_one_sentence(write, caplog):
    first, second = read(write("a", TEXT))
    assert (analysis(first), first.fine_tags) == (ANALYSIS, ("n", "n", "vt"))
    assert comments(first) == {
        "newdoc id": "story",
        "sent_id": "story-01",
        "speaker_id": "Ana",
        "sent_timecode": "62500, 64250",
        "text": "tamuka sili kesita",
        "text_en": "The heron saw the fish.",
        "note": "Said twice.",
    }
    assert second.words == ("Na", "rumao", ".")
    assert "words from tx; morphemes from mb; glosses from ge; pos from ps" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        COMPACT,
        COMPACT.replace(" ", "\t"),
        COMPACT.replace("\\t", "\\tr"),
        "My first text\n" + COMPACT,
        COMPACT.replace("\\t tamuka sili kesita\n", ""),
        COMPACT.replace("-", " -"),
        COMPACT.replace("-", " - "),
        COMPACT.replace("\\t", "\\aa").replace("\\m", "\\bb").replace("\\g", "\\cc"),
        "\\tx Tamuka sili kesita\n" + COMPACT.replace("\\t", "\\wd"),
        "\\ref 1\n" + COMPACT.replace("\\g", "\\id 12 13 14\n\\mgl").replace("\\t", "\\gw"),
        TEXT.replace("\\ref 01\n", "").replace("\\ref 02\n", ""),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=range(12),
)
def test_each_projects_layout_gives_the_same_analysis(text, write):
    assert analysis(read(write("a", text))[0]) == ANALYSIS


def test_without_references_each_line_of_words_starts_a_sentence(write):
    sentences = read(write("a", f"{COMPACT}\\l It saw it.\n\n{COMPACT}\n{COMPACT}\\l It did.\n"))
    assert [x.comment("text_en") for x in sentences] == ["It saw it.", None, "It did."]


@given(
    st.lists(
        st.lists(st.tuples(*[st.text("aöжɨ", min_size=1)] * 2), min_size=1, max_size=3), min_size=1
    ),
    st.sampled_from([len, lambda text: len(text.encode())]),
)
def test_columns_tell_whose_morphemes_are_whose(words, width):
    def padded(text, size):
        return text + " " * (size - width(text))

    lines = ["", "", ""]
    for morphs in words:
        sizes = [max(map(width, morph)) + 2 for morph in morphs]
        lines[0] += padded("".join(form for form, _ in morphs), sum(sizes))
        for line in (1, 2):
            lines[line] += "".join(
                padded(x[line - 1], size) for x, size in zip(morphs, sizes, strict=True)
            )
    found, is_whole = align(Bundle(*lines))
    assert is_whole and [[morph[:2] for morph in word.morphs] for word in found] == words


def test_a_gloss_may_be_missing_or_have_a_space(write):
    text = "\\tx hai      Ana ipata\n\\mb hai      Ana ipa -ta\n\\ge at first     go  -PST\n"
    assert [x[2] for x in analysis(read(write("a", text))[0])] == ["at_first", None, "go-PST"]


def test_lines_that_do_not_match_lose_no_word_and_misplace_no_gloss(write, caplog):
    (sentence,) = read(write("a", COMPACT.replace("tamuka sili", "tamuka ee sili")))
    assert analysis(sentence) == [ANALYSIS[0], ("ee", None, None), *ANALYSIS[1:]]
    (sentence,) = read(write("a", COMPACT.replace("fish ", "")))
    assert [x[2] for x in analysis(sentence)] == [None] * 3
    assert (
        "left without glosses, since the lines under them do not match: 1 line (1)" in caplog.text
    )


def test_punctuation_is_split_off_and_letters_are_not(write):
    text = "\\t “!ami, ta(n) o: 'e'?”\n\\m !ami tan o: 'e'\n\\g one two three four\n"
    (sentence,) = read(write("a", text))
    assert sentence.words == ("“", "!ami", ",", "ta(n)", "o:", "'e'", "?", "”")
    assert sentence.text == "“!ami, ta(n) o: 'e'?”"


def test_the_language_of_a_translation_is_recognised_or_given(write):
    text = COMPACT.replace("heron-ERG fish see-PST", "цапля-ЭРГ рыба видеть-ПРОШ")
    path = write("a", (text + "\\ft Цапля увидела большую рыбу в реке.\n").encode("cp1251"))
    with pytest.raises(CmtbError, match=r"line 3: this is not UTF-8.*\n.*--encoding"):
        read(path)
    (sentence,) = read(path, encoding="cp1251")
    assert (analysis(sentence)[0][2], list(comments(sentence))[-1]) == ("цапля-ЭРГ", "text_ru")
    assert read(path, "translation-uk=ft", encoding="cp1251")[0].comment("text_uk")


def test_unclear_markers_are_listed_with_the_flag_that_chooses(write):
    path = write("a", COMPACT.replace("\\g", "\\xa") + "\\xb garza-ERG pez ver-PST\n")
    with pytest.raises(CmtbError, match=r"xa or xb.\n.*m \('tamu-ka.*\n.*--tier glosses=NAME"):
        read(path)
    assert analysis(read(path, "glosses=\\xb")[0])[0][2] == "garza-ERG"
    with pytest.raises(CmtbError, match="has no tier 'ge'"):
        read(path, "glosses=ge")
