import re

from hypothesis import strategies as st

from cmtb_plugin.segmentation.raw_text import sentence_of
from cmtb_plugin.segmentation.tokens import Token


def corrected(*sentences):
    """In each sentence, | cuts without a space, ~ is a space in a word, and koy=ko+di has parts."""

    def token(item, gap):
        text, _, words = item.replace("~", " ").partition("=")
        return Token(text, tuple((words or text).split("+")), gap.strip("|"))

    found = (re.findall(r"([^ |]+)([ |])", f"{sentence} ") for sentence in sentences)
    return [sentence_of([token(*pair) for pair in pairs]) for pairs in found]


def words(segmenter, text):
    return "|".join(segmenter.words(text))


NOUNS = [
    first + second
    for first in ("ba", "ke", "mu", "so", "ti")
    for second in "dal rin gok pem".split()
]
# An invented language: the article "el-" is a token, and "wa" (and) is a word within a token.
TREES = corrected(
    *(
        f"El-|{a} ni {b} wa{c}=wa+{c} {a}|."
        for a, b, c in zip(NOUNS, NOUNS[1:], NOUNS[2:], strict=False)
    ),
    *(f"{noun.title()} zoy=zo+di ab~ul el-|{noun} ;" for noun in NOUNS),
)

BITS = [
    *"a Öl del l' n't el- ab ul zoy C++ 12 000 www.a.se ինչո՞ւ კატა בית سلام नमः ውሃ".split(),
    *"แมวกิน ๆ ປາ ឆ្មា တယ် ང་ ་ 学习 𠮷 ねこ 한 👩‍🔬 🇸 🏽".split(),
    *"+=:²˥.,!?'’‚\"()-|\\_։።፡。।",
    *"     \n\t\u00a0\u202f\u200b\u200c\u200d\u200f\u00ad\u2028\u0301\ufeff\x1f",
]
TEXTS = st.lists(st.sampled_from(BITS) | st.characters(codec="utf-8"), max_size=30).map("".join)
