import gzip
import io
import sys

import pytest

from cmtb_plugin.corpus.conll import format_conllu, write_conllu
from cmtb_plugin.corpus.options import ReadOptions
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_glossed
from tests.corpus.interlinear.support import HERON, analysis, comments, read
from tests.support import CLEAN, validate

XML = HERON.read_text("utf-8")


def item(kind, lang, text):
    return f'<item type="{kind}" lang="{lang}">{text}</item>'


def export(words, about=""):
    return (
        "<document><interlinear-text><paragraphs><paragraph><phrases><phrase><words>"
        + "".join(f"<word>{word}</word>" for word in words)
        + f"</words>{about}</phrase></phrases></paragraph></paragraphs>"
        + "</interlinear-text></document>"
    )


def word(form, *morphs):
    inner = "".join(
        f'<morph type="{kind}">{item("txt", "qaa", text)}{rest}</morph>'
        for kind, text, rest in morphs
    )
    return item("txt", "qaa", form) + f"<morphemes>{inner}</morphemes>"


def test_all_that_a_phrase_has_reaches_the_sentence():
    assert format_conllu(read(HERON)[3]).replace("\t_", "") == (
        "# sent_id = heron-4\n# speaker_id = Ana\n# sent_timecode = 9000, 11500\n"
        "# text = Orokasu sili kesita.\n# text_en = The otter saw the fish too.\n"
        "1\tOrokasu\tn\tGloss=otter-ERG=also|MGloss=otter-ERG=also|MPos=n-n=prt|MSeg=oro-ka=su\n"
        "2\tsili\tn\tGloss=fish|MGloss=fish|MSeg=sili\n"
        "3\tkesita\tvt\tGloss=see-PST|MGloss=see-PST|MPos=vt-v|MSeg=kesi-ta|SpaceAfter=No\n"
        "4\t.\n\n"
    )


def test_clitics_become_words_of_a_multiword_token_on_request():
    sentence = read(HERON, split_clitics=True)[3]
    assert analysis(sentence)[:2] == [("Oroka", "oro-ka", "otter-ERG"), ("su", "su", "also")]
    assert (0, "1-2\tOrokasu" + "\t_" * 8) in sentence.other_lines


def test_uds_validator_accepts_the_sentences(tmp_path):
    def with_tree(sentence):
        rest = len(sentence) - 1
        labels = ("root",) + ("dep",) * rest
        return sentence.as_tree(heads=(0,) + (1,) * rest, labels=labels, tags=("X",) * (rest + 1))

    sentences = read_glossed([HERON, HERON], "qaa", ReadOptions(split_clitics=True))
    write_conllu(map(with_tree, sentences), tmp_path / "out.conllu")
    validate(tmp_path / "out.conllu", "ud")


@pytest.mark.parametrize(
    "content",
    [
        XML.replace("<phrase ", "<word ").replace("</phrase>", "</word>"),
        XML.replace("utf-8", "utf-16").encode("utf-16"),
        "\ufeff" + XML.replace("\n", "\r\n"),
        XML.replace("\n", ""),
        XML.replace('">-', '">').replace('">=', '">'),
        gzip.compress(XML.encode()),
    ],
    ids=["generic", "UTF-16", "Windows", "one line", "no hyphens", "compressed"],
)
def test_other_ways_to_save_it_give_the_same(content, write):
    assert read(write("any name", content)) == read(HERON)


def test_one_path_needs_no_list():
    assert read_glossed(str(HERON), "qaa") == read(HERON)


def test_it_may_come_through_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(XML.encode())))
    assert read("-") == read(HERON)


def test_glosses_are_english_unless_others_are_fuller_or_chosen(write, caplog):
    both = word("sili", ("stem", "sili", item("gls", "ru", "рыба") + item("gls", "en", "fish")))
    russian = word("oro", ("stem", "oro", item("gls", "ru", "выдра")))
    path = write("a", export([both], item("gls", "ru-RU", "Рыба.")))
    assert analysis(read(path)[0]) == [("sili", "sili", "fish")]
    assert "glosses from en" in caplog.text and "Not taken: glosses ru" in caplog.text
    assert analysis(read(path, "glosses=ru")[0]) == [("sili", "sili", "рыба")]
    assert read(path)[0].comment("text_ru") == "Рыба."
    assert [x[2] for x in analysis(read(write("b", export([both, russian])))[0])] == [
        "рыба",
        "выдра",
    ]
    with pytest.raises(CmtbError, match=r"no glosses in the writing system 'fr'.\n.*glosses=ru"):
        read(path, "glosses=fr")


def test_each_morpheme_keeps_its_place_whatever_its_gloss_holds(write):
    morphs = [
        ("prefix", "a-", item("gls", "en", "3-SG")),
        ("stem", "mo", item("gls", "en", "elder sister|aunt") + item("msa", "en", "n  (class 2)")),
        ("suffix", "-ri", item("gls", "en", "***") + item("msa", "en", "n>v")),
    ]
    (sentence,) = read(write("a", export([word("amori", *morphs)])))
    assert analysis(sentence) == [("amori", "a-mo-ri", "3.SG-elder_sister¦aunt-_")]
    assert sentence.fine_tags == ("v",)


def test_spaces_follow_the_phrases_text_or_else_the_marks(write):
    marks = [item("punct", "qaa", mark) for mark in ('"', ', "', "(", ")")]
    words = [marks[0], word("na"), marks[1], word("oro"), marks[2], word("ke"), marks[3]]
    assert read(write("a", export(words)))[0].text == '"na," oro (ke)'
    spaced = '" na , " oro (ke)'
    assert read(write("a", export(words, item("txt", "qaa", spaced))))[0].text == spaced
    other = comments(read(write("a", export(words, item("txt", "qaa", "na uro"))))[0])
    assert (other["text"], other["transcription"]) == ('"na," oro (ke)', "na uro")


def test_a_folder_gives_its_glossed_files_with_ids_of_their_own(write):
    write("texts/one.flextext", XML)
    write("texts/more/two.xml", XML)
    write("texts/two.xml.bak", XML)
    write("texts/sound.wav", b"RIFF\xff\xfe\0\0")
    write("texts/Text.typ", "\\+DatabaseType Text\n\\ver 5.0\n\\mkrRecord id\n")
    folder = write("texts/z.conllu", CLEAN).parent
    ids = [sentence.comment("sent_id") for sentence in read_glossed([folder], "qaa")]
    assert (len(set(ids)), ids[0], ids[10]) == (23, "heron-1", "heron-1-2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XML[:900], r"bad, line \d+: the XML is broken"),
        (
            XML.replace("<document", '<!DOCTYPE d [<!ENTITY a "b">]><document'),
            "no entities declared",
        ),
        (export([word("sili")]), "holds no glossed word"),
        (CLEAN, "holds no glossed word"),
        ("Plain words.\n", "is plain text"),
    ],
    ids=range(5),
)
def test_what_is_no_glossed_text_is_refused(content, message, write):
    with pytest.raises(CmtbError, match=message):
        read_glossed([write("bad", content)], "qaa")
