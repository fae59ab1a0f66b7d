"""Which translation model exists for a pair of languages, and what a model calls a language."""

import functools
from collections.abc import Collection
from pathlib import Path

import pycountry

NLLB = "facebook/nllb-200-distilled-600M"
MADLAD = "google/madlad400-3b-mt"

# A macrolanguage is a group of close varieties with one code. Some models name the group, and
# others its standard written member.
_USUAL_MEMBERS = {
    "ar": "arb", "ay": "ayr", "az": "azj", "et": "ekk", "fa": "pes", "ff": "fuv", "gn": "gug",
    "kr": "knc", "ku": "kmr", "kv": "kpv", "lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm",
    "ne": "npi", "no": "nob", "om": "gaz", "or": "ory", "ps": "pbt", "qu": "quy", "sq": "als",
    "sw": "swh", "uz": "uzn", "yi": "ydd", "zh": "cmn", "bua": "bxr", "chm": "mhr", "din": "dik",
    "kok": "gom", "tmh": "taq",
    # No macrolanguage, but Filipino is the standard form of Tagalog.
    "tl": "fil",
}  # fmt: skip
_USUAL_SCRIPTS = {"zho": "zho_Hans", "cmn": "cmn_Hans"}


def default_model(source: str, target: str) -> str | None:
    """OPUS-MT's model for the pair, else NLLB if it knows both languages."""
    if source == target:
        return None
    # A language's own code goes before that of its group.
    for own_source in _names(source):
        for (pattern, row_source), targets in _table().items():
            if row_source == own_source and (found := model_codes(target, targets)):
                return pattern.format(own_source, found[0])
    known = _table()[NLLB, "*"]
    return NLLB if model_codes(source, known) and model_codes(target, known) else None


def covering_model(source: str, target: str) -> str | None:
    """A model to recommend. MADLAD is too large to be anybody's default."""
    is_in_madlad = model_codes(target, _table()[MADLAD, "*"])
    return default_model(source, target) or (MADLAD if is_in_madlad else None)


def model_codes(language: str, codes: Collection[str]) -> list[str]:
    """Those of a model's `codes`, such as "ara" or "pes_Arab", that could mean the language.

    An exact match comes first, and then the macrolanguage or its usual member. There are several
    only if the model has several scripts or regions, of which none is the usual one.
    """
    if language in codes:
        return [language]
    for name in _names(language):
        for exact in (_USUAL_SCRIPTS.get(name, name), name):
            if exact in codes:
                return [exact]
        if found := sorted(code for code in codes if code.partition("_")[0] == name):
            return found
    return []


def _names(language: str) -> list[str]:
    own = _iso_codes(language)
    for group, member in _USUAL_MEMBERS.items():
        if group in own or member in own:
            return own + _iso_codes(member if group in own else group)
    return own


def _iso_codes(code: str) -> list[str]:
    entry = pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
    return [code, *(getattr(entry, form, code) for form in ("alpha_2", "alpha_3"))]


@functools.cache
def _table() -> dict[tuple[str, str], list[str]]:
    """The target languages of each model and source language."""
    lines = Path(__file__).with_name("translators.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {(model, source): targets.split() for model, source, targets in rows}
