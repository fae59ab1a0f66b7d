"""Which scripts a text is written in, by their ISO 15924 codes, such as Latn."""

import functools
from collections import Counter
from collections.abc import Iterable

import icu

from cmtb_plugin.errors import CmtbError

_SHARED = ("Zyyy", "Zinh", "Zzzz")
"""Digits, punctuation and accents belong to no one script."""
_LEAST_SHARE = 0.01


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


def scripts_in(words: Iterable[str]) -> list[str]:
    """In alphabetical order. A stray name in another script does not count."""
    counts = count_scripts("".join(words))
    return sorted(name for name, count in counts.items() if count >= _LEAST_SHARE * counts.total())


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
