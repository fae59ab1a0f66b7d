"""Marks that a spelling uses as letters, such as ! for a click or + for a vowel."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import regex

from cmtb_plugin.segmentation.unspaced import has_unspaced_script

LETTER, NON_FINAL, PUNCTUATION = ROLES = ("letters", "non-final letters", "punctuation")

Marks = Mapping[str, str]
"""The role of each mark."""

_FEWEST_WORDS = 3
_LEAST_SHARE_OF_WORDS = 0.01
_LEAST_SHARE_OF_USES = 1 / 3
_L = r"[\p{L}\p{M}]"
# Brackets, dashes and the punctuation of other scripts often touch letters on both sides.
_MARK = r"""[[!"#%&*/:;?@§†‡\p{Sm}\p{Sc}\p{Sk}°¦]--[<>=\p{Emoji_Modifier}]]"""
_WORD = regex.compile(rf"(?:{_L}|{_MARK}|['’=-])+", regex.V1)
_OUTER_PUNCTUATION = "()[]«»“”„.,…"
_ENTITY = regex.compile(r"&\w+;")
# A capital after a mark shows a forgotten space. Many marks open a word in any language.
_AS_A_LETTER = regex.compile(
    rf"(?<={_L}['’]?)(?!/)({_MARK})(?=['’]?[\p{{Ll}}\p{{Lo}}\p{{Lm}}])"
    rf"""|^(?!["#$%&*@~`^])({_MARK})(?={_MARK}?\p{{L}})""",
    regex.V1,
)
_ENDS_A_CLAUSE = '!?:;"'


def learn_letters(lines: Iterable[str]) -> dict[str, str]:
    """The marks that stand as letters do, in many different words of the text."""
    text = "\n".join(lines)
    words = {chunk.strip(_OUTER_PUNCTUATION) for chunk in set(text.split())}
    as_a_letter: Counter[str] = Counter()
    uses: Counter[str] = Counter()
    for word in words:
        if not word.isalpha() and _WORD.fullmatch(word):
            uses.update(set(word))
            if not (word[0] == word[-1] or _ENTITY.search(word) or has_unspaced_script(word)):
                as_a_letter.update({a or b for a, b in _AS_A_LETTER.findall(word)})
    fewest = max(_FEWEST_WORDS, _LEAST_SHARE_OF_WORDS * len(words))
    return {
        mark: LETTER if mark not in _ENDS_A_CLAUSE or _ends_words(mark, text) else NON_FINAL
        for mark, count in sorted(as_a_letter.items())
        if count >= max(fewest, _LEAST_SHARE_OF_USES * uses[mark])
    }


def _ends_words(mark: str, text: str) -> bool:
    """Whether the sentence mostly goes on after a word that ends in the mark."""
    final = rf"(?<={_L}){regex.escape(mark)}(?!['’]?{_L})"
    going_on = len(regex.findall(rf"{final}(?=[.,]| +\p{{Ll}})", text))
    return going_on >= max(_FEWEST_WORDS, len(regex.findall(final, text)) / 2)


def masking(marks: Marks) -> Callable[[str], str]:
    """A function that writes a plain letter, or a plain mark, for each of these beside a letter."""

    def any_of(*roles: str) -> str:
        listed = "".join(regex.escape(mark) for mark, role in marks.items() if role in roles)
        return f"[{listed}]{{1,3}}" if listed else "(?!)"

    letters = rf"{any_of(LETTER, NON_FINAL)}(?=['’]?{_L})|(?<={_L}){any_of(LETTER)}"
    others = rf"{any_of(PUNCTUATION)}(?={_L})|(?<={_L}){any_of(PUNCTUATION)}"
    pattern = regex.compile(f"({letters})|{others}")
    return functools.partial(pattern.sub, lambda match: ("ʔ" if match[1] else "¶") * len(match[0]))
