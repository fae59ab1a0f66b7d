# ruff: noqa: E501
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.segmentation.conventions import CONVENTIONS
from cmtb_plugin.segmentation.cutting import Cutter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines, tokenizer_for
from cmtb_plugin.segmentation.unspaced import has_unspaced_script, is_plain_run


def split(language, text):
    sentences = tokenizer_for(language).sentences(text)
    return " | ".join(" ".join(w for token in s for w in token.words) for s in sentences)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("hy", "Նա ասաց՝ արի։ Ես եկա։", "Նա ասաց ՝ արի ։ | Ես եկա ։"),
        ("xx", "Նա եկավ: Ես գնացի:", "Նա եկավ : | Ես գնացի :"),
        ("ka", "ვინ მოვიდა? ბავშვი მოვიდა. კარგია!", "ვინ მოვიდა ? | ბავშვი მოვიდა . | კარგია !"),
        ("gu", "તે આવે છે. હું જાઉં છું.", "તે આવે છે . | હું જાઉં છું ."),
        ("my", "သူ လာ တယ်၊ ငါ သွား တယ်။ မိုး ရွာ တယ်။", "သူ လာ တယ် ၊ ငါ သွား တယ် ။ | မိုး ရွာ တယ် ။"),
        ("bo", "ཁོ་ ཡོང་ གི་ རེད། ང་ ཡིན།", "ཁོ་ ཡོང་ གི་ རེད ། | ང་ ཡིན །"),
        ("sa", "रामः गच्छति॥ सीता वदति।", "रामः गच्छति ॥ | सीता वदति ।"),
        ("am", "እሱ መጣ፡፡ እሷ ሄደች:: ዝናብ ጣለ።", "እሱ መጣ ፡፡ | እሷ ሄደች :: | ዝናብ ጣለ ።"),
        ("el", "Τι θέλεις; Θέλω νερό.", "Τι θέλεις ; | Θέλω νερό ."),
        ("yo", "Mo fẹ́ràn rẹ̀. Ó wá.", "Mo fẹ́ràn rẹ̀ . | Ó wá ."),
        ("ur", "وہ آیا۔ تم کہاں ہو؟ ٹھیک", "وہ آیا ۔ | تم کہاں ہو ؟ | ٹھیک"),
        ("sat", "ᱤᱧ ᱦᱮᱡ᱾ ᱟᱢ ᱥᱮᱱ᱾", "ᱤᱧ ᱦᱮᱡ ᱾ | ᱟᱢ ᱥᱮᱱ ᱾"),
        ("zh", "他说：“好。”“走吧！”", "他 说 ： “ 好 。 ” | “ 走 吧 ！ ”"),
        ("sv", "det regnar. vi går in. hon läser.", "det regnar . | vi går in . | hon läser ."),
        ("sv", "Tag t.ex. Anna; Hon kom: Bra.", "Tag t.ex. Anna ; Hon kom : Bra ."),
        ("sv", 'Hon sa "Nej!" och gick. "Vänta."', 'Hon sa " Nej ! " och gick . | " Vänta . "'),
        ("xx", "Dr. A. Berg kom ca. kl. sju. Bra.", "Dr. A. Berg kom ca. kl. sju . | Bra ."),
        ("de", "Am 3. Mai 1990. Dann nie.", "An dem 3. Mai 1990 . | Dann nie ."),
        ("cs", "Přišel např. Petr. Ano.", "Přišel např . Petr . | Ano ."),
        ("ja", "「雨だ。」と母。雪?はい", "「 雨 だ 。 」 と 母 。 | 雪 ? | はい"),
        ("bo", "ང་ཡིན། །ཁོ་རེད།", "ང་ ཡིན ། ། | ཁོ་ རེད །"),
        ("en", "1. So do I. 2. Ask J. I. Lee.", "1. So do I . | 2 . Ask J. I. Lee ."),
        ("sv", "Hon sover.Han läser.", "Hon sover . | Han läser ."),
    ],
)
def test_sentences_end_at_the_stops_of_every_script(language, text, expected):
    assert split(language, text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "duerme en los inviernos tiernos", None),
        ("es", "la charla confirme una perla", None),
        ("es", "verlo ponerse y quedarnos", "ver lo poner se y quedar nos"),
        ("it", "diversi allarmi scarsi parla schermi concerne", None),
        ("it", "vederlo mettersi e farne", "veder lo metter si e far ne"),
        ("pt", "Ela nos chamou e nos vemos", None),
        ("pt", "Mora nos campos nos últimos anos", "Mora em os campos em os últimos anos"),
        ("hy", "ինչո՞ւ", "ինչու ՞"),
        ("uz", "Bog‘ va tog‘ yaqin", None),
        ("af", "Sy het 'n hond en 'n kat", None),
        ("xx", "Qal 'iva' u ra' ktieb", "Qal ' iva ' u ra' ktieb"),
        ("xx", "'Ma jista' jiġi.'", "' Ma jista' jiġi . '"),
        ("mt", "Il-kelb ta' Marija f'Malta", "Il- kelb ta' Marija f' Malta"),
        ("tl", "Mag-ingat gabi-gabi", None),
        ("ga", "an t-arán", None),
        ("fr", "L'arc-en-ciel vient-il aujourd'hui", "L' arc-en-ciel vient -il aujourd'hui"),
        ("fra", "du pain", "de le pain"),
        ("en", "I don't e-mail the well-known dogs' vet", "I do n't e-mail the well - known dogs ' vet"),
        ("zh", "他们 在 图书馆里 用 Python 3.11", None),
        ("zh", "老师在2024年喜欢Python", "老师 在 2024 年 喜欢 Python"),
        ("zh", "𠮷喜欢学习", "𠮷 喜欢 学习"),
        ("ja", "猫が魚を食べる", "猫 が 魚 を 食べる"),
        ("th", "แมวกินปลา หมากินข้าว เด็กๆนอน", "แมว กิน ปลา หมา กิน ข้าว เด็ก ๆ นอน"),
        ("lo", "ແມວກິນປາ", "ແມວ ກິນ ປາ"),
        ("km", "ឆ្មា\u200bដេក\u200bលក់", "ឆ្មា ដេក លក់"),
        ("sv", "👨‍👩‍👧🇫🇮🇳🇴👋🏿 1️⃣", "👨‍👩‍👧 🇫🇮 🇳🇴 👋🏿 1️⃣"),
        ("he", "\u200fהוא בא\u200f.\u200f היא \u200f שרה", "הוא בא . | היא שרה"),
        ("fa", "می\u200cروم \u200c", "می\u200cروم"),
        ("sv", "(https://a.se/b?c=1), x@y.se, 12\u00a0000", "( https://a.se/b?c=1 ) , x@y.se , 12\u00a0000"),
    ],
)  # fmt: skip
def test_words(language, text, expected):
    assert split(language, text) == (expected or text)


CUTTERS = [Cutter(CONVENTIONS[language]) for language in ("en", "fr", "mt", "he", "sv")]


@given(
    st.lists(st.sampled_from([*"il l n t É กิน 学 2".split(), *"--'’.,=²"]), min_size=1, max_size=6)
)
def test_the_shortcuts_cut_as_the_long_pattern_does(bits):
    chunk = "".join(bits)
    for cutter in CUTTERS:
        for by_word_list in (False, True):
            assert cutter._pieces_of(by_word_list, chunk) == cutter._by_pattern(by_word_list, chunk)


def test_plain_runs_hold_only_letters_of_scripts_without_spaces():
    letters = list(filter(is_plain_run, map(chr, range(0x10000))))
    assert "ก" in letters and all(map(has_unspaced_script, letters))


@pytest.mark.parametrize(("mark", "count"), [*zip("=!_*.", [1] * 5, strict=True), ("👍", 20_000)])
def test_a_long_run_of_marks(mark, count):
    words = tokenizer_for("en").words(mark * 20_000)
    assert len(words) == count and "".join(words) == mark * 20_000


def test_a_heap_of_accents_is_ordered_as_nfc_orders_it():
    word = "a" + "\u0301\u0323\u0300" * 50
    assert tokenizer_for("xx").words(word) == (unicodedata.normalize("NFC", word),)


def test_tokenised_lines_become_nfc():
    assert tokenize_lines(["pa\u030a o\u0308n ."], "sv", tokenized=True) == [("på", "ön", ".")]


def test_splitting_imports_nothing_heavy():
    program = (
        "import sys; from cmtb_plugin.cli.main import main; main(['tokenize', '--lang=th']);"
        "print({'torch', 'spacy', 'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", program], input="แมวกินปลา".encode())
    assert "3\tปลา" in output.decode() and output.endswith(b"set()\n")


@pytest.mark.parametrize(("language", "phrase"), [("th", "แมวกินปลาที่บ้าน"), ("lo", "ແມວກິນປາ")])
def test_a_long_paragraph_without_stops_is_cut_at_spaces_but_a_sentence_is_not(language, phrase):
    segmenter = tokenizer_for(language)
    assert len(segmenter.sentences(" ".join([phrase] * 10))) == 1
    sentences = segmenter.sentences(" ".join([phrase] * 200))
    assert all(15 <= len(tokens) < 20 and tokens[-1].after == " " for tokens in sentences[:-1])
    assert "".join(token.text for tokens in sentences for token in tokens) == phrase * 200
    assert len(sentences) > 30


def test_spaces_between_words_or_in_chinese_end_no_sentence():
    assert len(tokenizer_for("th").sentences("แมว กิน ปลา " * 50)) == 1
    assert len(tokenizer_for("zh").sentences("我们学习中文 " * 50)) == 1
