"""Which scripts a text or a language is written in, by their ISO 15924 codes, such as Latn."""

import functools
from collections import Counter

import icu

from cmtb_plugin.catalogue.languages import ud_code
from cmtb_plugin.errors import CmtbError

_SHARED = ("Zyyy", "Zinh", "Zzzz")
"""Digits, punctuation and accents belong to no one script."""


@functools.cache
def script_of(character: str) -> str | None:
    script = icu.Script.getScript(ord(character)).getShortName()
    return None if script in _SHARED else str(script)


def count_scripts(text: str) -> Counter[str]:
    """How many characters each script has."""
    counts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if script := script_of(character):
            counts[script] += count
    return counts


def likely_scripts(language: str) -> set[str]:
    """Empty for a language that Unicode's locale data does not know."""
    locale = icu.Locale(ud_code(language))
    locale.addLikelySubtags()
    return named_scripts(locale.getScript()) if locale.getScript() else set()


def named_scripts(name: str) -> set[str]:
    """`name` is a code or an English name. Some stand for several scripts, as Jpan does."""
    mixtures = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
    code = icu.Char.getPropertyValueEnum(icu.UProperty.SCRIPT, name) if name.isascii() else -1
    if code < 0:
        raise CmtbError(
            f"unknown script {name!r}.\nGive a name or an ISO 15924 code, such as Latin or Cyrl."
        )
    script = icu.Script(code).getShortName()
    return set(mixtures.get(script, script).split())
