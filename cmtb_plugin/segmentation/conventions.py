"""What Unicode cannot know: where a language's treebanks end a word.

A language that is not listed keeps hyphens and apostrophes within its words.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Conventions:
    """Patterns and words are written as `tokens.fold` spells them."""

    prefixes: str = ""
    """A pattern for the words that are written onto the next one, such as French "l'"."""
    suffixes: str = ""
    """A pattern for the words that are written onto the one before, such as English "n't"."""
    whole: frozenset[str] = frozenset()
    """Words that keep their apostrophe or hyphen whatever the other rules say."""
    abbreviations: frozenset[str] = frozenset()
    """Without their last period."""
    ordinals: bool = False
    """Whether "3." is how "third" is written."""
    periods_apart: bool = False
    """Whether the period of an abbreviation or ordinal is a token of its own."""
    hyphens_apart: bool = False
    bound: frozenset[str] = frozenset()
    """First parts that keep their hyphen although hyphens stand apart."""
    repeats_apart: bool = False
    """Whether "!!" is two tokens."""
    only_quotes: bool = False
    """Whether an apostrophe at the edge of a word is always a token of its own."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """Those that are letters, or never part of a word, each with one of `letters.ROLES`."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COMMON_ABBREVIATIONS = _set("prof mrs etc")

_MALTESE_ARTICLE = "(?:i|ta|ma|sa|ba|ġo|da|di|bħa|għa|mi|li|bi|fi|ka)(?:ll?|[ċdnrstxżz])|[bf]?l"
_HINDI_TITLES = _set("डा डॉ प्रो पं स्व मो")
_WEST_SLAVIC = Conventions(
    abbreviations=_set("tzv tj např napr resp př př.n.l mj atd čo č str sv ing"),
    ordinals=True,
    periods_apart=True,
    hyphens_apart=True,
)
_ORDINALS = Conventions(ordinals=True)
_NORWEGIAN = Conventions(
    abbreviations=_set("ca jf kap kl nr osv pga"), ordinals=True, only_quotes=True
)
_HYPHENS_APART = Conventions(hyphens_apart=True)

CONVENTIONS = {
    "af": Conventions(whole=_set("'n")),
    "bho": Conventions(abbreviations=_HINDI_TITLES),
    "bm": Conventions(prefixes="[bkmnyt]'"),
    "br": Conventions(prefixes="[dnmp]'", suffixes="-mañ|-se|-hont"),
    "ca": Conventions(
        prefixes="[dlmnst]'",
        suffixes="'(?:ls?|ns?|[mst])|-(?:l[aio]|l[eo]s|[mst]e|ne|[nv]os|hi|ho)",
        abbreviations=_set("sra núm pàg"),
        only_quotes=True,
    ),
    "cs": _WEST_SLAVIC,
    "cy": Conventions(suffixes="'(?:[rniuwm]|ch|th)"),
    "da": Conventions(abbreviations=_set("ca jf kl nr osv pga"), ordinals=True),
    "de": Conventions(
        suffixes="'s",
        abbreviations=_set("abs bzw ca evtl ggf inkl mio mrd sog str usw vgl geb"),
        ordinals=True,
        repeats_apart=True,
        only_quotes=True,
    ),
    "en": Conventions(
        suffixes="n't|'(?:s|m|d|re|ve|ll)|(?<=^can)not|(?<=^gon)na|(?<=^wan)na|(?<=^got)ta",
        whole=_set("'s 'm 'd 're 've 'll 'em"),
        abbreviations=_set(
            "inc corp co gen gov sen rep rev col capt sgt ave vs jan feb aug sept oct nov dec"
        ),
        hyphens_apart=True,
        bound=_set("e non anti pre post re co ex mid semi multi vice counter sub inter mis"),
        only_quotes=True,
    ),
    "es": Conventions(
        suffixes="'s", abbreviations=_set("sra dra ud uds pág núm aprox ee uu"), only_quotes=True
    ),
    "et": _ORDINALS,
    "eu": _ORDINALS,
    "fi": Conventions(abbreviations=_set("esim mm ns ks jne"), ordinals=True),
    "fo": Conventions(abbreviations=_set("uml mió mia"), ordinals=True),
    "fr": Conventions(
        prefixes="(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)'",
        suffixes="(?:-t)?-(?:ils?|elles?|on)|-(?:je|tu|[nv]ous|ce|moi|toi|lui|les?|y|en|ci|là)",
        whole=_set("rendez-vous celui-ci celle-ci ceux-ci celles-ci celui-là celle-là ceux-là"),
        abbreviations=_set("mme mlle av apr cf"),
        only_quotes=True,
    ),
    "ga": Conventions(prefixes="[bdm]'", whole=_set("a' 's"), abbreviations=_set("co")),
    "he": _HYPHENS_APART,
    "hi": Conventions(abbreviations=_HINDI_TITLES, hyphens_apart=True),
    "hr": _ORDINALS,
    "hsb": _WEST_SLAVIC,
    "hu": _ORDINALS,
    "hy": Conventions(hyphens_apart=True, periods_apart=True),
    "is": _ORDINALS,
    "it": Conventions(
        prefixes=r"(?!o')\p{L}+'(?!s$)",
        suffixes="'s",
        whole=_set("po' e'"),
        abbreviations=_set("art artt sig dott avv ecc pag on"),
    ),
    "kk": Conventions(abbreviations=_set("ж жж ғ")),
    "lt": Conventions(periods_apart=True, hyphens_apart=True),
    "lv": _ORDINALS,
    "mt": Conventions(
        prefixes=f"(?:{_MALTESE_ARTICLE}|[ċdnrstxżz])-|[bfmtxs]'",
        whole=_set("ta' ma' 'l 'il"),
        abbreviations=_set("onor nru"),
    ),
    "nl": Conventions(whole=_set("'s 't 'n"), abbreviations=_set("bijv ca enz")),
    "nn": _NORWEGIAN,
    "no": _NORWEGIAN,
    "pl": Conventions(
        abbreviations=_set("np tzw tj ul prof godz ok r"), periods_apart=True, hyphens_apart=True
    ),
    "pt": Conventions(abbreviations=_set("sra dra av tel pág"), only_quotes=True),
    "ro": Conventions(
        prefixes="(?:[ilmnsv]|(?:d|pr)intr|într|[mțţșş]i|[nlt]e|de)-",
        abbreviations=_set("nr art alin lit tel"),
        suffixes="-(?:ul|[ilo]|[mțţșş]i|[nlst]e|a[mru]?)",
    ),
    "ru": Conventions(abbreviations=_set("г гг ул им см др тыс")),
    "sk": _WEST_SLAVIC,
    "sl": _ORDINALS,
    "sme": _ORDINALS,
    "sr": _ORDINALS,
    "sv": Conventions(abbreviations=_set("resp osv kap fig vol"), only_quotes=True),
    "tr": _ORDINALS,
    "yo": _HYPHENS_APART,
}
