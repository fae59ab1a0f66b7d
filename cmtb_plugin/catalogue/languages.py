"""Language codes."""

import re

import pycountry

from cmtb_plugin.errors import CmtbError

ANY_LANGUAGE = "xx"

_NEAR_MISSES_SHOWN = 6


def check_language(code: str) -> str:
    """Accept ISO 639 codes, those reserved for local use (qaa to qtz), and "xx"."""
    if code == ANY_LANGUAGE or re.fullmatch("q[a-t][a-z]", code):
        return code
    if code.islower() and (
        pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
    ):
        return code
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


def english_name(code: str) -> str:
    return str(_entry(code).name)


def three_letter_code(code: str) -> str:
    return str(_entry(code).alpha_3)


def _entry(code: str) -> pycountry.db.Data:
    entry = pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
    if entry is None:
        raise CmtbError(f"translating needs an ISO 639 language code, and {code!r} is none.")
    return entry
