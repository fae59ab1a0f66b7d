"""The senses of a lexicon, from LIFT, which FLEx and WeSay write, and from Toolbox's MDF."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from cmtb_plugin.catalogue.languages import same_language
from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.markers import Field, read_fields
from cmtb_plugin.corpus.markup import read_xml, text_of
from cmtb_plugin.corpus.options import Choice
from cmtb_plugin.corpus.pivot_languages import guess_language, language_in_name, language_of_tag
from cmtb_plugin.errors import CmtbError

logger = logging.getLogger(__name__)

_FORM_OF_TYPE = {"prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "circumfix": "{}-"}
_MDF_ROLES = {
    "words": "lx|lex|lexeme",
    "subentry": "se",
    "variant": "lc|va|a",
    "sense": "sn",
    "pos": "ps|pos",
    "translation": "g|g[enrlfsp]|gls|gloss",
    "definition": "d|d[enrfsp]|def|r[enr]",
}
_MDF_STYLE = re.compile(r"\|\w+\{|\}|\bf[vnre]:")


@dataclass(slots=True)
class Sense:
    forms: list[str]
    """The headword, and then its citation form and variants."""
    pos: str = ""
    glosses: dict[str, list[str]] = field(default_factory=dict)
    definitions: dict[str, list[str]] = field(default_factory=dict)
    """Both are by language. Reversals count as definitions."""


def read_lift(file: Input, language: str, choices: Sequence[Choice] = ()) -> list[Sense]:
    """An entry without senses has one that is empty. Choices name writing systems."""
    entries = [x for x in read_xml(file).iterfind("entry") if "dateDeleted" not in x.attrib]
    systems = [form.get("lang", "") for x in entries for form in x.iterfind("lexical-unit/form")]
    chosen = [choice.name for choice in choices if choice.role == "words"]
    if chosen and chosen[0] not in systems:
        raise CmtbError(
            f"{file.name} has no headword in the writing system {chosen[0]!r}.\n"
            f"Its writing systems are: {', '.join(sorted(set(systems)))}."
        )

    def rank(system: str) -> tuple[bool, bool, int]:
        is_own = same_language(language_of_tag(system) or "", language)
        return is_own, "fonipa" not in system and "audio" not in system, systems.count(system)

    system = chosen[0] if chosen else max(dict.fromkeys(systems), key=rank, default="")
    others = sorted(set(systems) - {system})
    rest = f" Not taken: {', '.join(others)}. --column words=NAME chooses." if others else ""
    logger.warning("%s: words in the writing system %s.%s", file.name, system, rest)
    renamed = {choice.name: choice.language for choice in choices if choice.language}
    return [sense for entry in entries for sense in _lift_senses(entry, system, renamed)]


def _lift_senses(entry: Element, system: str, renamed: dict[str, str]) -> Iterator[Sense]:
    kind = next((x.get("value", "") for x in entry.iterfind("trait[@name='morph-type']")), "")
    places = ("lexical-unit/form", "citation/form", "variant/form")
    found = [text_of(x) for at in places for x in entry.iterfind(at) if x.get("lang") == system]
    forms = [_FORM_OF_TYPE.get(kind, "{}").format(form.strip("-")) for form in found if form]
    senses = [(x, "") for x in entry.iterfind("sense")] or [(Element("sense"), "")]
    for element, inherited in senses:
        about = element.find("grammatical-info")
        sense = Sense(forms, inherited if about is None else about.get("value", ""))
        for place in ("gloss", "definition/form", "reversal/form"):
            for item in element.iterfind(place):
                code = renamed.get(tag := item.get("lang", "")) or language_of_tag(tag)
                if code and (text := text_of(item)):
                    texts = sense.glosses if place == "gloss" else sense.definitions
                    texts.setdefault(code, []).append(text)
        senses += [(x, sense.pos) for x in element.iterfind("subsense")]
        yield sense


def read_mdf(file: Input, pivot: str | None, choices: Sequence[Choice] = ()) -> list[Sense]:
    fields = read_fields(file)
    roles = _mdf_roles(file.name, fields, choices)
    languages = _mdf_languages(fields, roles, pivot, choices)
    taken = [f"{role} from \\{x}" for x, role in roles.items() if role in ("words", "pos")]
    taken += [f"translations ({code}) from \\{x}" for x, code in languages.items()]
    logger.warning("%s: %s. --column ROLE=NAME chooses others.", file.name, "; ".join(taken))
    senses: list[Sense] = []
    for marker, styled, _ in fields:
        text = one_line(_MDF_STYLE.sub("", styled))
        role, sense = roles.get(marker), senses[-1] if senses else None
        if role in ("words", "subentry"):
            senses.append(Sense([text] if text else []))
        elif sense is None or not (text or role == "sense"):
            continue
        elif role == "variant":
            sense.forms.append(text)
        elif role in ("sense", "pos"):
            # Some write \ps after the glosses; MDF itself has it before them.
            if (sense.glosses or sense.definitions) and (role == "sense" or sense.pos):
                senses.append(Sense(sense.forms, sense.pos))
            senses[-1].pos = text if role == "pos" else sense.pos
        elif marker in languages:
            texts = sense.glosses if role == "translation" else sense.definitions
            texts.setdefault(languages[marker], []).append(text)
    return senses


def _mdf_roles(name: str, fields: Sequence[Field], choices: Sequence[Choice]) -> dict[str, str]:
    """By marker. FLEx adds the language to each, as in \\g_Eng."""
    markers = list(dict.fromkeys(x.marker for x in fields))
    roles: dict[str, str] = {}
    for role, pattern in _MDF_ROLES.items():
        found = [x for x in markers if re.fullmatch(rf"({pattern})(_.+)?", x.lower())]
        if not any(choice.role == role.replace("definition", "translation") for choice in choices):
            roles |= dict.fromkeys(found[:1] if role in ("words", "pos") else found, role)
    roles |= {choice.name: choice.role for choice in choices if choice.name}
    missing = [f"marker \\{x}" for x in roles if x not in markers]
    missing += [f"marker for {x}" for x in ("words",) if x not in roles.values()]
    missing += ["marker for translations"] * {"translation", "definition"}.isdisjoint(
        roles.values()
    )
    if missing:
        raise CmtbError(
            f"{name} has no {missing[0]}.\nIts markers are: {', '.join(markers)}.\n"
            "Choose as in --column words=lx --column translation-en=ge."
        )
    return roles


def _mdf_languages(
    fields: Sequence[Field], roles: dict[str, str], pivot: str | None, choices: Sequence[Choice]
) -> dict[str, str]:
    """MDF says only that \\gn is in the national language, and \\gr in the regional one."""
    named = {choice.name: choice.language for choice in choices}
    by_suffix: dict[str, list[str]] = defaultdict(list)
    for marker, role in roles.items():
        if role in ("translation", "definition"):
            by_suffix[marker[1:]].append(marker)
    languages: dict[str, str] = {}
    guessed = []
    for markers in by_suffix.values():
        if texts := [x.text for x in fields if x.marker in markers and x.text]:
            code = named.get(markers[0]) or language_in_name(markers[0].replace("gloss", "g"))
            guessed += [] if code else [markers]
            languages |= dict.fromkeys(markers, code or guess_language(texts))
    if pivot and pivot not in languages.values():
        foreign = [markers for markers in guessed if markers[0] not in ("ge", "de", "re")]
        if len(unknown := foreign or guessed) == 1:
            languages |= dict.fromkeys(unknown[0], pivot)
    return languages
