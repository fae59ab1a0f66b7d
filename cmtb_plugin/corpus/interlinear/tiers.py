"""Which tier holds what. ELAN and Toolbox leave that to each project's own names."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import regex

from cmtb_plugin.corpus.columns import is_numbering
from cmtb_plugin.corpus.options import TIER_ROLES, Choice
from cmtb_plugin.corpus.pivot_languages import CONTACT_LANGUAGES, guess_language, language_in_name
from cmtb_plugin.errors import CmtbError

logger = logging.getLogger(__name__)

# A name's words are tried against these in order, so "morph-gls" holds glosses, and "word-pos"
# parts of speech.
_ROLE_OF_WORD = {
    "note": r"nt|nq|notes?|notas?|com|cmt|comm?ent.*|remar[kq].*|anmerk.*|комм.*|примеч.*",
    "other": r"hn|cf|lit|literal.*|variant.*|dt|date|lg|ph|phones?|phonemes?|lemma|lx|title|gest.*",
    "id": r"ref|reference|segnum|id|nr|num",
    "speaker": r"sp|spk|spkr|speaker|participant|elanparticipant|locuteur|hablante",
    "pos": r"p|ps|pos|upos|msa|rx|cat|categor.*|catégor.*|wps|wpos|mps|wortart.*|часть",
    "translation": r"f|l|e|ft.?|ftr.|f[enrs]|t[fl]|tr|trans|transl.*|free|trad.*|übers.*|перев.*|"
    r"terjemah.*",
    "word-glosses": r"wg.?|wgloss",
    "glosses": r"g|g[elnrsfip]|gl[senr]|ger|mgl?|glos.*|глосс.*",
    "morphemes": r"m|m[borp]|mph|mor|morph.*|morf.*|mseg|segmentation|морф.*",
    "words": r"w|wd|gw|wrd|words?|tok|tokens?|mots?|palabras?|palavras?|wort|wörter|слов[оа]|kata",
    "text": r"t|tx|txt|trs|ts|ut|utt.*|text[eo]?|transcri.*|transkri.*|orth.*|sentences?|phrases?|"
    r"speech|spch|frases?|äußerung|текст|транскр.*|предлож.*",
}
_LABEL = r"\p{Lu}{2}|\d[A-Za-z]{2}"
_SAMPLE_SIZE = 1_000
_SHOWN_LENGTH = 30


def role_in_name(name: str) -> str | None:
    """What a tier's name says that it holds."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower())
    if {"phrase", "gls"} <= set(words):
        return "translation"
    if {"part", "speech"} <= set(words):
        return "pos"
    # Next to a longer word, a letter or two are a speaker or a language, as in P-Word and gls-fr.
    long = [word for word in words if len(word) > 2]
    for tried in (long, [word for word in words if len(word) == 2 or len(words) == 1]):
        for role, pattern in _ROLE_OF_WORD.items():
            if any(re.fullmatch(pattern, word) for word in tried):
                return "other" if role == "morphemes" and "type" in words else role
    return None


@dataclass(eq=False)
class Tier:
    name: str
    values: list[str] = field(default_factory=list)
    """Those that are not empty."""
    role: str | None = None
    """As far as its name tells."""
    language: str | None = None

    @property
    def common_name(self) -> str:
        """What it shares with the same tier of other speakers."""
        return self.name

    @property
    def names(self) -> set[str]:
        """Those by which a user may choose it."""
        return {self.name.lower(), self.common_name.lower()} - {""}

    @property
    def named_language(self) -> str | None:
        name = self.common_name
        return name if name in CONTACT_LANGUAGES and not self.role else language_in_name(name)

    def share(self, pattern: str) -> float:
        """Of its values, those in which the pattern is found."""
        sample = self.values[:: 1 + len(self.values) // _SAMPLE_SIZE]
        return sum(bool(regex.search(pattern, x)) for x in sample) / max(len(sample), 1)

    def resembles(self, other: "Tier | None") -> bool:
        """Whether both spell the same words, whatever their boundaries."""

        def runs(tier: Tier) -> set[str]:
            text = "".join(filter(str.isalpha, "".join(tier.values[:_SAMPLE_SIZE]).lower()))
            return {text[start : start + 4] for start in range(min(len(text), 3_000) - 3)}

        return other is not None and 3 * len(runs(self) & runs(other)) > len(runs(self))

    @property
    def is_numbering(self) -> bool:
        return self.share(" ") < 0.5 and is_numbering(self.values)

    @property
    def looks_like_glosses(self) -> bool:
        return self.share(_LABEL) > 0.1 and self.share(r"\p{Ll}{3}|\p{Lo}") > 0.1

    def language_or_guess(self) -> str:
        self.language = self.language or self.named_language or guess_language(self.values)
        return self.language

    def __str__(self) -> str:
        return f"{self.name} ({self.values[0][:_SHOWN_LENGTH]!r})" if self.values else self.name


Kind = TypeVar("Kind", bound=Tier)


class Casting(Generic[Kind]):
    """Gives tiers their roles. A user's choice comes before any guess."""

    def __init__(self, file: str, tiers: Sequence[Kind], choices: Sequence[Choice]) -> None:
        self.file, self.tiers = file, tiers
        self.chosen: dict[str, list[Kind]] = {c.role: [] for c in choices if not c.name}
        self.taken: dict[str, list[Kind]] = {}
        for choice in choices:
            for tier in tiers:
                if choice.name.lower() in tier.names:
                    self.chosen.setdefault(choice.role, []).append(tier)
                    tier.role, tier.language = choice.role, choice.language or tier.language
        for choice in choices:
            if choice.role not in self.chosen:
                raise self.error(f"has no tier {choice.name!r}")

    def free(self, tiers: Iterable[Kind], *roles: str | None) -> list[Kind]:
        """Those that hold something, have no role yet, and are named for one of these."""
        busy = [tier for cast in (self.taken, self.chosen) for x in cast.values() for tier in x]
        return [x for x in tiers if x.values and x.role in roles and x not in busy]

    def take_all(self, role: str, allowed: Sequence[Kind], guesses: Sequence[Kind]) -> list[Kind]:
        """The user's choice among the `allowed` tiers, or else the `guesses`."""
        tiers = [x for x in self.chosen[role] if x in allowed] if role in self.chosen else guesses
        self.taken.setdefault(role, []).extend(tiers)
        return list(tiers)

    def take(self, role: str, allowed: Sequence[Kind], guesses: Sequence[Kind]) -> Kind | None:
        return next(iter(self.take_all(role, allowed, guesses[:1])), None)

    def take_named(self, role: str, allowed: Sequence[Kind]) -> Kind | None:
        return self.take(role, allowed, self.free(allowed, role))

    def take_glosses(self, allowed: Sequence[Kind]) -> Kind | None:
        guesses = [] if "glosses" in self.chosen else self.free(allowed, "glosses")
        if not guesses and "glosses" not in self.chosen:
            guesses = [tier for tier in self.free(allowed, None) if tier.looks_like_glosses]
            if len(guesses) > 1 and not all(tier.named_language for tier in guesses):
                raise self.error(f"may have its glosses in {_listed(guesses, ' or ')}", "glosses")
        if len(guesses) > 1:
            most = max(len(tier.values) for tier in guesses)
            full = [tier for tier in guesses if 2 * len(tier.values) > most]
            guesses = [tier for tier in full if tier.language_or_guess() == "en"] or full
        return self.take("glosses", allowed, guesses)

    def take_translations(self, allowed: Sequence[Kind], own: str) -> dict[str, Kind]:
        """By language. `own` is the language of the words."""
        unnamed = [tier for tier in self.free(allowed, None) if tier.share(" ") > 0.5]
        guesses = self.free(allowed, "translation", "glosses")
        guesses += [x for x in unnamed if x.named_language not in (None, own)]
        by_language: dict[str, Kind] = {}
        for tier in self.chosen.get("translation", guesses):
            if tier in allowed:
                by_language.setdefault(tier.language_or_guess(), tier)
        self.taken.setdefault("translation", []).extend(by_language.values())
        return by_language

    def report(self) -> None:
        taken = {
            role: [x.name + f" ({x.language})" * (role == "translation") for x in tiers]
            for role, tiers in self.taken.items()
        }
        used = [tier for tiers in self.taken.values() for tier in tiers]
        for role, tiers in self.chosen.items():
            if tiers and not any(tier in used for tier in tiers):
                raise self.error(f"has {tiers[0].name} in no place where the {role} can be")
        report_tiers(self.file, taken, [x.name for x in self.tiers if x.values and x not in used])

    def error(self, fault: str, role: str = "ROLE") -> CmtbError:
        return tier_error(self.file, fault, [str(tier) for tier in self.tiers], role)


def tier_error(file: str, fault: str, tiers: Sequence[str], role: str = "ROLE") -> CmtbError:
    return CmtbError(
        f"{file} {fault}.\nIts tiers are: {', '.join(tiers) or 'none'}.\n"
        f"Choose with --tier {role}=NAME. The roles are: {', '.join(TIER_ROLES)}."
    )


def report_tiers(file: str, taken: Mapping[str, Sequence[str]], left: Sequence[str]) -> None:
    roles = [role for role in (*TIER_ROLES, "note") if taken.get(role)]
    parts = [f"{role} from {', '.join(dict.fromkeys(taken[role]))}" for role in roles]
    rest = f" Not taken: {', '.join(left)}. --tier ROLE=NAME chooses others." if left else ""
    logger.warning("%s: %s.%s", file, "; ".join(parts) or "no tier is filled", rest)


def _listed(tiers: Iterable[Tier], between: str) -> str:
    return between.join(tier.name for tier in tiers)
