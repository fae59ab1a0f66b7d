import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.segmenter import make_segmenter
from tests.segmentation.support import words

LISTED = """# Whole words
C++
Yahoo!
aprox.
al
el-
he deus = he deus
图书馆里

dámelo = da me lo
pa’l\tpara el
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(C++) y c++", "(|C++|)|y|c|++"),
        ("Al mar del sur", "Al|mar|de|el|sur"),
        ("alto al-Ándalus", "alto|al-Ándalus"),
        ("el-gato piel-roja", "el-|gato|piel-roja"),
        ("Dámelo pa'l gato", "Da|me|lo|para|el|gato"),
        ("He deus, he deusa", "He deus|,|he|deusa"),
        ("老师在图书馆里学习", "老师|在|图书馆里|学习"),
    ],
)
@pytest.mark.parametrize("saved", [LISTED, "\ufeff" + LISTED.replace("\n", " \r\n")], ids="ab")
def test_listed_tokens_have_the_last_word(write, saved, text, expected):
    assert words(make_segmenter("es", exceptions=write("own.txt", saved)), text) == expected


def test_a_listed_token_ends_no_sentence(write):
    segmenter = make_segmenter("xx", exceptions=write("own.txt", LISTED))
    assert len(segmenter.sentences("Usa Yahoo! Mail aprox. Dos veces. Fin")) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("del de el", "has a space in it"),
        ("del=de el", "has a space in it"),
        ("del =", "one token and its words"),
        ("= de el", "has a space in it"),
        ("del = de", "would become another word"),
        ("al = a el", "listed before"),
        ("x" * 101, "limit of 100"),
    ],
)
def test_a_line_that_is_not_understood_is_named(write, line, message):
    with pytest.raises(CmtbError, match=f"own.txt, line 2: .*{message}"):
        make_segmenter("es", exceptions=write("own.txt", f"al\n{line}\n"))
