"""Language codes, and what Universal Dependencies (UD) says of its languages."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pycountry

from cmtb_plugin.errors import CmtbError

ANY_LANGUAGE = "xx"

_NEAR_MISSES_SHOWN = 6
# The standard varieties that have a code of their own, which UD files under the wider one.
_WIDER_CODE = {
    "als": "sq", "arb": "ar", "azj": "az", "cmn": "zh", "ekk": "et", "fil": "tl", "gug": "gn",
    "khk": "mn", "lvs": "lv", "nb": "no", "npi": "ne", "ory": "or", "pes": "fa", "swh": "sw",
    "uzn": "uz", "ydd": "yi", "zsm": "ms",
}  # fmt: skip


class _UdLanguage(NamedTuple):
    names: list[str]
    """The present name, then those of earlier releases."""
    family: tuple[str, ...]


def is_language(code: str) -> bool:
    """True of ISO 639's and UD's codes, those reserved for local use (qaa to qtz), and "xx"."""
    return bool(
        code == ANY_LANGUAGE
        or re.fullmatch("q[a-t][a-z]", code)
        or code in _ud_languages()
        or _iso_entry(code)
    )


def normal_code(code: str) -> str:
    """Of a language's two ISO codes, UD's, or else the short one. Other text stays as it is."""
    entry = _iso_entry(code)
    if entry is None:
        return code
    if entry.alpha_3 in _ud_languages():
        return str(entry.alpha_3)
    return str(getattr(entry, "alpha_2", code))


def ud_code(code: str) -> str:
    """The code that UD would file this language under: `no` for `nb`, and `zh` for `cmn`."""
    code = normal_code(code)
    return _WIDER_CODE.get(code, code)


def same_language(a: str, b: str) -> bool:
    return ud_code(a) == ud_code(b)


def check_language(code: str) -> str:
    """The normal code of a language: `de` for `deu`."""
    if is_language(code):
        return normal_code(code)
    start = code.lower()[:2]
    near = [
        f"{language.alpha_2} ({language.name})"
        for language in pycountry.languages
        if hasattr(language, "alpha_2")
        and (language.alpha_2 == start or language.name.lower().startswith(start))
    ]
    guess = f"\nDid you mean {', '.join(near[:_NEAR_MISSES_SHOWN])}?" if near else ""
    raise CmtbError(
        f"unknown language {code!r}.\nThe choices are the ISO 639 codes, such as sv, de or kpv, "
        f"and {ANY_LANGUAGE} for any other language.{guess}"
    )


def code_of_ud_name(name: str) -> str | None:
    """The code of a language as the name of a treebank spells it, such as North_Sami."""
    name = name.replace("_", " ")
    for code, language in _ud_languages().items():
        if name in language.names:
            return code
    # A language that is newer in UD than the table most often has ISO's name.
    entry = pycountry.languages.get(name=name)
    return normal_code(entry.alpha_3) if entry else None


def family(code: str) -> tuple[str, ...]:
    """Such as ("Uralic", "Finnic"): the family and its genus, as far as they are known."""
    code = ud_code(code)
    # UD has Nynorsk as a treebank of Norwegian.
    language = _ud_languages().get("no" if code == "nn" else code)
    return language.family if language else ()


def display_name(code: str) -> str:
    """A name to show to a user: UD's, else ISO's, else the code itself."""
    if language := _ud_languages().get(normal_code(code)):
        return language.names[0]
    return english_name(code) if _iso_entry(code) else code


def english_name(code: str) -> str:
    """ISO's name, without a qualifier such as "(macrolanguage)"."""
    return re.sub(r" \(.*\)", "", _translatable(code).name)


def three_letter_code(code: str) -> str:
    return str(_translatable(code).alpha_3)


def _translatable(code: str) -> pycountry.db.Data:
    entry = _iso_entry(code)
    if entry is None:
        raise CmtbError(f"translating needs an ISO 639 language code, and {code!r} is none.")
    return entry


def _iso_entry(code: str) -> pycountry.db.Data | None:
    if not code.islower():
        return None
    return pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)


@cache
def _ud_languages() -> dict[str, _UdLanguage]:
    with Path(__file__).with_name("ud_languages.tsv").open(encoding="utf-8") as file:
        return {
            row["code"]: _UdLanguage(
                row["names"].split(", "), tuple(filter(None, (row["family"], row["genus"])))
            )
            for row in csv.DictReader(file, delimiter="\t")
        }
