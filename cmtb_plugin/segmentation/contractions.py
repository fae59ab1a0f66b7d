"""Tokens that Universal Dependencies splits into several words."""

import re
from collections.abc import Mapping, Sequence

from cmtb_plugin.corpus.lines import Words, lookup_form


def _fused(stems: Mapping[str, str], endings: Mapping[str, str]) -> dict[str, Words]:
    return {
        stem + ending: (first, second)
        for stem, first in stems.items()
        for ending, second in endings.items()
    }


def _same(words: str) -> dict[str, str]:
    return {word: word for word in words.split()}


_ITALIAN_ARTICLES = {
    "l": "il",
    "llo": "lo",
    "lla": "la",
    "ll'": "l'",
    "i": "i",
    "gli": "gli",
    "lle": "le",
}
_PORTUGUESE_ARTICLES = _same("o a os as")
_PORTUGUESE_PRONOUNS = _same(
    "este esta estes estas esse essa esses essas aquele aquela aqueles aquelas "
    "isto isso aquilo ele ela eles elas um uma"
)
_FRENCH_RELATIVES = {"quels": "lesquels", "quelles": "lesquelles"}

_CONTRACTIONS: dict[str, dict[str, Words]] = {
    "de": {
        **_fused({"a": "an", "i": "in", "vo": "von", "zu": "zu", "bei": "bei"}, {"m": "dem"}),
        **_fused(_same("an auf durch für in über um"), {"s": "das"}),
        "zur": ("zu", "der"),
    },
    "es": {"del": ("de", "el"), "al": ("a", "el")},
    "fr": {
        **_fused({"du": "de", "au": "à"}, {"": "le", "quel": "lequel"}),
        **_fused({"des": "de", "aux": "à"}, {"": "les", **_FRENCH_RELATIVES}),
    },
    "it": {
        **_fused({"de": "di", "a": "a", "da": "da", "ne": "in", "su": "su"}, _ITALIAN_ARTICLES),
        **_fused({"co": "con"}, {"l": "il", "i": "i"}),
    },
    "pt": {
        **_fused({"d": "de", "n": "em"}, _PORTUGUESE_ARTICLES | _PORTUGUESE_PRONOUNS),
        **_fused({"pel": "por"}, _PORTUGUESE_ARTICLES),
        **_fused({"d": "de"}, _same("aí aqui ali")),
        **_fused({"a": "a"}, _same("o os")),
        **_fused({"à": "a"}, {"": "a", "s": "as", "quele": "aquele", "quela": "aquela"}),
    },
}

# A verb and its attached pronoun, where the spelling leaves little doubt.
_ENCLITICS = {
    "es": re.compile(r"(\w{2,}(?:[aei]r|[áé]ndo)|ir|dar|ver)(se|me|nos|l[aeo]s?)"),
    "it": re.compile(
        r"(\w{2,}[aei]r|far|dar|dir)(si|mi|ci|gli|l[aeio])|(\w{2,}[ae]ndo)(si|l[aeio])"
    ),
    "pt": re.compile(r"(\w+)-(se|me|te|nos|lhes?|l?[oa]s?)"),
}

# French "des" after these is the indefinite article, which is one word.
_BEFORE_FRENCH_ARTICLE = frozenset(
    "à avec dans par pour sur sans sous vers chez entre contre comme selon que qu' et ou mais , : "
    "a ont est sont été était étaient avait avaient ai avons avez fait pas aussi".split()
)
_FRENCH_INFINITIVE = re.compile(r"\w{3,}(?<![iè])er|\w{2,}ir|faire|être|prendre|mettre")


def split_contractions(tokens: Sequence[str], language: str) -> list[Words]:
    """The words of each token."""
    table = _CONTRACTIONS.get(language)
    if table is None:
        return [(token,) for token in tokens]
    enclitic = _ENCLITICS.get(language)
    result: list[Words] = []
    previous = ""
    for token in tokens:
        form = lookup_form(token)
        words: Words = (token,)
        if form in table and not (language == "fr" and _is_french_article(form, previous)):
            first, second = table[form]
            words = (first.capitalize() if token[0].isupper() else first, second)
        elif enclitic and token.islower() and (match := enclitic.fullmatch(form)):
            words = tuple(part for part in match.groups() if part)
        result.append(words)
        previous = form
    return result


def _is_french_article(form: str, previous: str) -> bool:
    return form == "des" and (
        not previous
        or previous in _BEFORE_FRENCH_ARTICLE
        or _FRENCH_INFINITIVE.fullmatch(previous) is not None
    )
