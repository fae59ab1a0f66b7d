"""Which language a tier or column is in: by its tag, by its name, or else by its text."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import Any

import icu

from cmtb_plugin.catalogue.languages import is_language, normal_code
from cmtb_plugin.errors import import_optional

CONTACT_LANGUAGES = (
    "en", "am", "ar", "bn", "da", "de", "es", "et", "fa", "fi", "fr", "he", "hi", "hu", "id", "it",
    "ja", "km", "ko", "lo", "my", "ne", "nl", "no", "pl", "pt", "ru", "sv", "sw", "ta", "th", "tl",
    "tr", "uk", "ur", "vi", "zh",
)  # fmt: skip
"""Those that translations are guessed to be in. Any other can be named."""

_LANGUAGES_OF_NAMES = ("en", "fr", "es", "pt", "de", "ru", "id", "zh")
_SAMPLE_SIZE = 300
_SAMPLE_LENGTH = 10_000
_ODDS_AGAINST_ENGLISH = 20


def language_of_tag(tag: str) -> str | None:
    """`pt` for pt-BR, por or pt_br."""
    code = re.split("[-_]", tag.strip().lower())[0]
    return normal_code(code) if code != "und" and is_language(code) else None


@functools.cache
def names_of(language: str) -> set[str]:
    """In lower case, in the language itself and in several that linguists write in."""
    locale = icu.Locale(language)
    names = {locale.getDisplayLanguage(icu.Locale(x)) for x in (*_LANGUAGES_OF_NAMES, language)}
    return {name.lower() for name in names} - {language}


def language_named(name: str) -> str | None:
    """The code of "español", "spanish" or "испанский"."""
    return _codes_by_name().get(name)


def language_in_name(name: str) -> str | None:
    """The language in a name such as "Español", "Gloss (Tok Pisin)" or "ft_rus"."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    for phrase in (*map(" ".join, itertools.pairwise(words)), *words):
        if code := language_named(phrase):
            return code
    # Alone, two letters are rather a marker: \fr is a free translation, and \de a definition.
    codes = words[1:] or [word for word in words if len(word) == 3]
    named = (normal_code(code) for code in codes if code not in ("id", "tr"))
    return next((code for code in named if code in (*CONTACT_LANGUAGES, "tpi")), None)


def guess_language(texts: Sequence[str]) -> str:
    """English, unless the texts clearly speak for another of `CONTACT_LANGUAGES`."""
    ranked = _ranked(texts)
    language, probability = ranked[0]
    return language if probability > _ODDS_AGAINST_ENGLISH * dict(ranked)["en"] else "en"


def probability_of(language: str, texts: Sequence[str]) -> float:
    return dict(_ranked(texts)).get(language, 0.0)


def _ranked(texts: Sequence[str]) -> list[tuple[str, float]]:
    sample = " ".join(texts[:: 1 + len(texts) // _SAMPLE_SIZE])
    # Words in capitals are grammatical labels, which belong to no language.
    words = [word for word in re.split(r"[\s\d_.=:-]+", sample) if not word.isupper()]
    # A few names in another script would outweigh all the rest.
    latin, others = ([x for x in words if (x < "\u0370") == wanted] for wanted in (True, False))
    words = max(latin, others, key=lambda found: len("".join(found).encode()))
    return list(_identifier().rank(" ".join(words)[:_SAMPLE_LENGTH]))


@functools.cache
def _codes_by_name() -> dict[str, str]:
    codes = [code for code in icu.Locale.getISOLanguages() if len(code) == 2 and is_language(code)]
    return {
        name: code
        for code in (*codes, "tpi", *CONTACT_LANGUAGES)
        for name in names_of(code)
        if len(name) > 3 or not name.isascii()
    }


@functools.cache
def _identifier() -> Any:
    langid = import_optional("py3langid.langid", "Run: pip install py3langid")
    identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    identifier.set_languages(CONTACT_LANGUAGES)
    return identifier
