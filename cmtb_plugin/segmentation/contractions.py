"""Tokens that Universal Dependencies splits into several words."""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.tokens import cased_like, fold, positions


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
    "ca": {
        **_fused({"d": "de", "p": "per"}, _same("el els")),
        **_fused({"a": "a"}, {"l": "el", "ls": "els"}),
    },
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

# A verb and its attached pronoun. Nouns end alike (cuadernos, diversi), most often after -er, but
# few verbs end in -er, so those are listed by their endings. After -ar and -ir the nouns are few.
_SPANISH_ER = (
    r"\w*(?:[cg]|pon|ten|[lo]v|[ct]ra|ca|[lrsv]e|[eo]nd|ced|[eo]rd|met|[aer]b|romp|rr|al|ol|tej)er"
    "|(?:com|pod|quer|tem|cos|atrev|prev|v|s)er"
)
_ITALIAN_ER = (
    r"\w*(?:[cg]|[aeinoru]d|tt|ten|man|[aei]v|mp|sap|ess|[ao]l|gli|rr|prim|sum|cut|pot|muov|solv)er"
    r"|dover|temer|\w*(?:ripet|ingu|spegn|cuot)er"
)
_ENCLITICS = {
    "es": re.compile(
        rf"(?!(?:charl|parl|mirl|birl|esquirl|carl)[aeo]s?$|\w*(?:firme|alarme|desarme|gendarme)$)"
        rf"(\w{{2,}}(?:[aií]r|[áé]ndo)|{_SPANISH_ER}|ir|dar)(se|me|nos|l[aeo]s?)"
    ),
    "it": re.compile(
        r"(?!(?:(?:ri|s)?parl|ciarl|carl)[aeio]$|(?:s?c|sp|\w+[mp]p)arsi$|(?:all|risp|gend)armi$"
        r"|squarci$|\w*(?:[nlt]erne|[cdv]erne)$|(?:d?i|av|uni|con|per|tra|attra|sov|contro)versi$)"
        rf"(?:(\w{{2,}}[ai]r|{_ITALIAN_ER}|\w*por|far|dar|dir)(si|mi|ci|ne|gli|l[aeio])"
        r"|(\w{2,}[ae]ndo)(si|l[aeio]))"
    ),
    "pt": re.compile(r"(\w+)-(se|me|te|nos|lhes?|l?[oa]s?)"),
}

# Armenian writes these marks on a word's stressed vowel, and UD makes them words of their own.
_ARMENIAN_MARK = re.compile("[՛՜՞](?<=[ա-ևԱ-Ֆ].)")

_AMBIGUOUS = frozenset(["des", "nos"])
# French "des" after these is the indefinite article, which is one word.
_BEFORE_FRENCH_ARTICLE = frozenset(
    "à avec dans par pour sur sans sous vers chez entre contre comme selon que qu' et ou mais , : "
    "a ont est sont été était étaient avait avaient ai avons avez fait pas aussi "
    "-il -t-il -vous -tu".split()
)
_FRENCH_INFINITIVE = re.compile(r"\w{3,}(?<![iè])er|\w{2,}ir|faire|être|prendre|mettre")
_PORTUGUESE_PLURAL = re.compile(
    r"(?!\w+[aeio]mos$|f[ae]z$|traz$|diz$|quis$|pôs$)\w+s|\w*(?:últ|próx|mín|máx|extr)[ie]mos"
    r"|quatro|cinco|sete|oito|nove|dez|\w+(?:ze|nta)|vinte|cem|mil|que|ramos"
)


def split_contractions(tokens: Sequence[str], language: str) -> list[Words]:
    """The words of each token of a sentence."""
    if language not in _CONTRACTIONS and not _ARMENIAN_MARK.search("".join(tokens)):
        return list(zip(tokens))
    words = list(map(_words_of, tokens, itertools.repeat(language)))
    for index in positions(map(str.lower, tokens), _AMBIGUOUS):
        previous = fold(tokens[index - 1]) if index else ""
        following = tokens[index + 1] if index + 1 < len(tokens) else ""
        if _is_french_article(previous) if language == "fr" else _is_before_verb(following):
            words[index] = (tokens[index],)
    return words


@functools.lru_cache(maxsize=100_000)
def _words_of(token: str, language: str) -> Words:
    form = fold(token)
    if words := _CONTRACTIONS.get(language, {}).get(form):
        return cased_like(token, words)
    enclitic = _ENCLITICS.get(language)
    if enclitic and token.islower() and len(form) < 30 and (match := enclitic.fullmatch(form)):
        return tuple(part for part in match.groups() if part)
    if marks := _ARMENIAN_MARK.findall(token):
        return (_ARMENIAN_MARK.sub("", token), *marks)
    return (token,)


def _is_before_verb(following: str) -> bool:
    """Portuguese "nos" is "em os" before a plural, a number or a name, and "us" before a verb."""
    return following.islower() and not _PORTUGUESE_PLURAL.fullmatch(following)


def _is_french_article(previous: str) -> bool:
    return (
        not previous
        or previous in _BEFORE_FRENCH_ARTICLE
        or _FRENCH_INFINITIVE.fullmatch(previous) is not None
    )
