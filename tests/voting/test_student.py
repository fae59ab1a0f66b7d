import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting.student import student_text, student_training_set
from tests.support import CLEAN, CLEAN_SWEDISH, SAMPLE, tree_of


def test_a_student_gets_each_sentence_of_every_kind_of_text_once(write, tmp_path):
    write("en/train.conllu", CLEAN)
    write("sv/dev.conllu", CLEAN)
    write("sv/translations.txt", CLEAN_SWEDISH)
    write("sv/text.txt", "\ufeffHon ler. Han går.\r\n\r\n" + "ord " * 101 + "\r\nVi såg fyrtio\r\n")
    for name, line in {"sv/fr/bitext": "Det regnar", "multi/news": "Ett jättehus"}.items():
        write(f"{name}.sv", line)
        write(f"{name}.fr", "Il pleut")
    segmenter = Segmenter("sv", exceptions={"jättehus": ["jätte", "hus"]})
    expected = [
        *CLEAN_SWEDISH.splitlines(),
        "Hon ler .",
        "Han går .",
        "Det regnar",
        "Ett jätte hus",
    ]
    assert sorted(map(" ".join, student_text(tmp_path, "sv", segmenter)[0])) == sorted(expected)
    with pytest.raises(CmtbError, match="has no text in da"):
        student_text(tmp_path, "da", Segmenter("da"))


def test_some_sentences_are_held_back():
    learnt, held_back = student_text(SAMPLE, "sv", Segmenter("sv"))
    assert len(held_back) > 10 and not set(held_back) & set(learnt)


def test_a_student_keeps_its_teacher_s_lemmas_and_licences_but_not_its_accuracy():
    report = {"sources": [{"name": "UD_X", "non_commercial": True}], "signs": {"agreement": 1}}
    teacher = Card(report=report, lemmas={"words": {}}, corrected=["abc"], arc_temperature=2)

    def as_chains(text, language):
        return [tree_of(words, range(len(words))) for words in text]

    built = student_training_set([("a", "b")], "sv", as_chains, teacher, Segmenter("sv"), None)
    card = Card(**built.attachments.card)
    assert (card.lemmas, card.corrected, card.arc_temperature) == (teacher.lemmas, ["abc"], 1)
    assert card.report["sources"] == report["sources"] and "signs" not in card.report
