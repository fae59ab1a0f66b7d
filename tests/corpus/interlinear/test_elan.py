import itertools

import pytest

from cmtb_plugin.errors import CmtbError
from tests.corpus.interlinear.support import ANALYSIS, analysis, comments, read

WORDS = [["tamuka", "sili", "kesita"]]
MORPHS = [["tamu", "-ka"], ["sili"], ["kesi", "-ta"]]
GLOSSES = ["heron", "-ERG", "fish", "see", "-PST"]
RUSSIAN = ["цапля", "-ERG", "рыба", "видеть", "-PST"]
TEXT, FREE = "tamuka sili kesita", "The heron saw the fish."


class Eaf:
    """Annotations are written last first, since the format gives their order no meaning."""

    def __init__(self):
        self.slots, self.tiers, self.parts, self.ids = [], [], {}, itertools.count()

    def slot(self, time=None):
        value = "" if time is None else f' TIME_VALUE="{time}"'
        self.slots.append(f'<TIME_SLOT TIME_SLOT_ID="t{len(self.slots)}"{value}/>')
        return f"t{len(self.slots) - 1}"

    def add(self, name, parent, speaker, kind, rows):
        self.parts[name] = [(f"a{next(self.ids)}", *row) for row in rows]
        inner = "".join(
            f'<ANNOTATION><{kind} ANNOTATION_ID="{key}" {about}>'
            f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{kind}></ANNOTATION>"
            for key, value, about, _ in reversed(self.parts[name])
        )
        above = f' PARENT_REF="{parent}"' if parent else ""
        self.tiers.append(f'<TIER TIER_ID="{name}" PARTICIPANT="{speaker}"{above}>{inner}</TIER>')
        return self

    def spans(self, name, parent, speaker, spans):
        rows = [(x, f'TIME_SLOT_REF1="{a}" TIME_SLOT_REF2="{b}"', (a, b)) for x, a, b in spans]
        return self.add(name, parent, speaker, "ALIGNABLE_ANNOTATION", rows)

    def timed(self, name, *spans, parent=None, speaker=""):
        return self.spans(
            name, parent, speaker, [(x, self.slot(a), self.slot(b)) for x, a, b in spans]
        )

    def chained(self, name, parent, groups):
        spans = []
        for (*_, (first, last)), values in zip(self.parts[parent], groups, strict=True):
            slots = [first, *(self.slot() for _ in values[1:]), last]
            spans += zip(values, slots, slots[1:], strict=False)
        return self.spans(name, parent, "", spans)

    def refs(self, name, parent, groups):
        rows, start = [], next(self.ids) + 1
        for (key, *_), values in zip(self.parts[parent], groups, strict=True):
            for index, value in enumerate([values] if isinstance(values, str) else values):
                previous = f' PREVIOUS_ANNOTATION="a{start + len(rows) - 1}"' * bool(index)
                rows.append((value, f'ANNOTATION_REF="{key}"{previous}', None))
        return self.add(name, parent, "", "REF_ANNOTATION", rows)

    def __str__(self):
        return (
            f"<ANNOTATION_DOCUMENT><TIME_ORDER>{''.join(self.slots)}</TIME_ORDER>"
            f"{''.join(self.tiers)}</ANNOTATION_DOCUMENT>"
        )


def nested(top, words, morphs, glosses, free, value=TEXT, eaf=None, begin=0, speaker=""):
    eaf = (eaf or Eaf()).timed(top, (value, begin, begin + 900), speaker=speaker)
    eaf.refs(words, top, WORDS).refs(morphs, words, MORPHS).refs(glosses, morphs, GLOSSES)
    return eaf.refs(free, top, [FREE])


def top(name="tx"):
    return Eaf().timed(name, (TEXT, 0, 900))


LINES = [" ".join(column) for column in zip(*ANALYSIS, strict=True)]
TIMED_WORDS = [(word, 300 * n, 300 * n + 300) for n, word in enumerate(WORDS[0])]
LAYOUTS = {
    "from Toolbox": nested("ref@A", "tx@A", "mb@A", "ge@A", "ft@A", "story.01"),
    "from FLEx": nested(
        "A_phrase-segnum-en",
        "A_word-txt-qaa",
        "A_morph-txt-qaa",
        "A_morph-gls-en",
        "A_phrase-gls-en",
        "1",
    )
    .refs("A_morph-type", "A_morph-txt-qaa", ["stem"] * 5)
    .refs("A_morph-hn-en", "A_morph-txt-qaa", ["1"] * 5),
    "a numbered speaker": nested("Speaker 1", "words", "morphs", "gloss", "en"),
    "initials that are a language": nested("tx@FR", "wd@FR", "mb@FR", "ge@FR", "ft@FR"),
    "Russian names": nested("Текст", "Слова", "Морфемы", "Глоссы", "Перевод"),
    "names that say nothing": nested("Ana", "one", "two", "three", "English"),
    "two languages": nested("tx", "wd", "mb", "gloss-en", "ft").refs("gloss-ru", "mb", RUSSIAN),
    "text under a reference": Eaf()
    .timed("ref", ("s1", 0, 900))
    .refs("tx", "ref", [TEXT])
    .refs("mot", "tx", WORDS)
    .refs("mb", "mot", MORPHS)
    .refs("ge", "mb", GLOSSES)
    .refs("ft", "ref", [FREE]),
    "slots without times": top()
    .chained("wd", "tx", WORDS)
    .chained("mb", "wd", MORPHS)
    .refs("gl", "mb", GLOSSES)
    .refs("ft", "tx", [FREE]),
    "whole lines": top()
    .refs("morphemes", "tx", LINES[1:2])
    .refs("gloss", "tx", LINES[2:])
    .refs("free", "tx", [FREE]),
    "a string for each word": top()
    .refs("words", "tx", WORDS)
    .refs("morph", "words", LINES[1].split())
    .refs("gloss", "words", LINES[2].split())
    .refs("translation", "tx", [FREE]),
    "glosses beside morphemes": top()
    .refs("words", "tx", WORDS)
    .refs("mb", "words", MORPHS)
    .refs("ge", "words", [GLOSSES[:2], GLOSSES[2:3], GLOSSES[3:]])
    .refs("ft", "tx", [FREE]),
    "morphemes under the sentence": top()
    .refs("mb", "tx", [[x for word in MORPHS for x in word]])
    .refs("ge", "mb", GLOSSES)
    .refs("ft", "tx", [FREE]),
    "no parents": top("Transcription")
    .timed("Words", *TIMED_WORDS)
    .refs("mb", "Words", MORPHS)
    .refs("ge", "mb", GLOSSES)
    .timed("English", (FREE, 10, 950))
    .timed("Gesture", ("nods twice", 0, 50)),
    "paragraphs": Eaf()
    .timed("paragraph", ("", 0, 2000))
    .timed("phrase", (TEXT, 0, 900), parent="paragraph")
    .timed("word", *TIMED_WORDS, parent="phrase")
    .refs("mb", "word", MORPHS)
    .refs("ge", "mb", GLOSSES)
    .refs("ft", "phrase", [FREE]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_projects_tiers_give_the_same_sentence(layout, write):
    (sentence,) = read(write("a.eaf", str(LAYOUTS[layout])))
    assert analysis(sentence) == ANALYSIS
    assert [sentence.comment(key) for key in ("text_en", "sent_timecode")] == [FREE, "0, 900"]


def test_only_times_that_the_file_has_are_written(write):
    assert (
        read(write("a", str(LAYOUTS["paragraphs"])))[0]
        .misc[1]
        .startswith("AlignBegin=300|AlignEnd=600")
    )
    assert "Align" not in "".join(read(write("a", str(LAYOUTS["slots without times"])))[0].misc)


def test_speakers_take_turns_and_one_choice_serves_them_all(write):
    eaf = Eaf()
    for name, begin in (("Ana", 2000), ("Bo", 1000)):
        names = [f"{tier}@{name}" for tier in ("ref", "tx", "mb", "ge", "ft")]
        nested(*names, f"s{begin}", eaf, begin, name).refs(f"gr@{name}", names[2], RUSSIAN)
    eaf.timed("ref@Cai", ("s3", 1500, 1600)).refs("tx@Cai", "ref@Cai", ["Hai na?"])
    sentences = read(write("a", str(eaf)), "glosses=gr")
    assert [
        (x.comment("speaker_id"), x.comment("sent_id"), analysis(x)[1][2]) for x in sentences
    ] == [
        ("Bo", "s1000", "рыба"),
        ("Cai", "s3", None),
        ("Ana", "s2000", "рыба"),
    ]


def test_speakers_may_share_a_top_tier(write):
    eaf = Eaf().timed("interlinear-text-title-en", ("Birds", 0, 5000))
    for name, begin in (("A", 2000), ("B", 1000)):
        phrase = f"{name}_phrase-segnum-en"
        eaf.timed(
            phrase, (begin, begin, begin + 9), parent="interlinear-text-title-en", speaker=name
        )
        eaf.refs(f"{name}_word-txt-qaa", phrase, WORDS)
    found = [(x.comment("speaker_id"), x.text) for x in read(write("a", str(eaf)))]
    assert found == [("B", TEXT), ("A", TEXT)]


def test_words_with_numbers_for_tones_are_no_ids(write):
    eaf = Eaf().timed("one", ("s1", 0, 9)).refs("two", "one", [["ma3", "ni21", "ko4"]])
    assert read(write("a", str(eaf)))[0].words == ("ma3", "ni21", "ko4")


def test_punctuation_that_only_the_text_has_is_kept(write):
    (sentence,) = read(
        write("a", str(nested("tx", "wd", "mb", "ge", "ft", "Tamuka, sili kesita?")))
    )
    assert sentence.words == ("tamuka", ",", "sili", "kesita", "?")
    assert comments(sentence)["transcription"] == "Tamuka, sili kesita?"


def test_speech_that_is_not_glossed_is_tokenised(write):
    eaf = (
        Eaf()
        .timed("Ana", ("Na rumao.", 0, 5), ("", 5, 9), speaker="Ana")
        .timed("Notes", ("a dog barks", 0, 5))
    )
    assert [x.words for x in read(write("a", str(eaf)))] == [("Na", "rumao", ".")]


def test_unclear_tiers_are_listed_with_the_flag_that_chooses(write):
    path = write("a", str(top("one").timed("two", (FREE, 0, 900))))
    with pytest.raises(CmtbError, match=r"one \('tamuka.*two \('The.*\n.*--tier text=NAME"):
        read(path)
    (sentence,) = read(path, "text=one", "translation-en=two")
    assert (sentence.text, sentence.comment("text_en")) == (TEXT, FREE)


def test_a_tier_that_is_its_own_parent_is_refused(write):
    with pytest.raises(CmtbError, match="its own ancestor"):
        read(write("a", str(Eaf().timed("tx", (TEXT, 0, 9), parent="tx"))))
