"""The XML that FieldWorks Language Explorer exports: FLExText, and its generic XML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.interlinear.phrases import (
    BOUNDARIES,
    Morph,
    Phrase,
    Word,
    times_of,
    value_of,
)
from cmtb_plugin.corpus.interlinear.tiers import report_tiers, tier_error
from cmtb_plugin.corpus.markup import read_xml, text_of
from cmtb_plugin.corpus.options import Choice
from cmtb_plugin.corpus.pivot_languages import language_of_tag

# Generic XML calls a phrase a word.
_PHRASES = "paragraphs/paragraph/phrases/*"
_WORDS = "words/word"
_MORPHS = "morphemes/morph"
_ITEMS_OF_ROLE = {
    "words": (f"{_PHRASES}/{_WORDS}", "txt"),
    "morphemes": (f"{_PHRASES}/{_WORDS}/{_MORPHS}", "txt"),
    "glosses": (f"{_PHRASES}/{_WORDS}/{_MORPHS}", "gls"),
    "word-glosses": (f"{_PHRASES}/{_WORDS}", "gls"),
    "pos": (f"{_PHRASES}/{_WORDS}", "pos"),
    "translation": (_PHRASES, "gls"),
}
_FORM_OF_TYPE = {
    "prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "proclitic": "{}=", "enclitic": "={}",
}  # fmt: skip
_SLOT_OR_CLASS = re.compile(r" ?[:(].*")
"""FLEx adds these to a part of speech, as in v:(Aspect)."""
_ENOUGH_ENGLISH = 0.8
"""The parser reads English glosses best, so they are taken if nearly as many are filled in."""

Items = dict[str, dict[str, str]]
"""An element's values, by their type and their writing system."""


def read_flex(file: Input, choices: Sequence[Choice] = ()) -> list[Phrase]:
    """FLEx says what each line is, so a tier is chosen by its writing system: glosses=ru."""
    texts = list(read_xml(file).iter("interlinear-text"))
    present = {role: _writing_systems(texts, *where) for role, where in _ITEMS_OF_ROLE.items()}
    reader = _Reader(present, choices, file.name)
    taken = {
        role: systems if role == "translation" else systems[:1]
        for role, systems in reader.order.items()
    }
    left = [f"{role} {x}" for role, found in present.items() for x in found if x not in taken[role]]
    report_tiers(file.name, taken, left)
    phrases = []
    for number, text in enumerate(texts, 1):
        items = _items(text)
        unnamed = Path(file.name).stem + f"-{number}" * (len(texts) > 1)
        title = _first(items["title-abbreviation"]) or _first(items["title"]) or unnamed
        phrases += [reader.phrase(element, title) for element in text.iterfind(_PHRASES)]
    return phrases


class _Reader:
    def __init__(self, present: dict[str, list[str]], choices: Sequence[Choice], name: str) -> None:
        self.order = dict(present)
        self.languages = {c.name: c.language for c in choices if c.language}
        self.refused = {choice.role for choice in choices if not choice.name}
        for role in {choice.role for choice in choices}:
            names = [choice.name for choice in choices if choice.role == role]
            self.order[role] = [x for x in names if x in present.get(role, ())]
            if not self.order[role] and any(names):
                listed = [f"{r}={x}" for r, found in present.items() for x in found]
                raise tier_error(name, f"has no {role} in the writing system {names[0]!r}", listed)
        if any(c.role == "glosses" and c.name for c in choices):
            both = [x for x in self.order["glosses"] if x in self.order["word-glosses"]]
            self.order["word-glosses"] = both
            self.refused |= set() if both else {"word-glosses"}

    def phrase(self, element: Element, title: str) -> Phrase:
        items = _items(element)
        translations: dict[str, str] = {}
        for system in self.order["translation"]:
            language = self.languages.get(system) or language_of_tag(system) or "xx"
            if system in items["gls"]:
                translations.setdefault(language, items["gls"][system])
        words = [word for child in element.iterfind(_WORDS) for word in self._words(child)]
        return Phrase(
            title,
            _first(items["segnum"]),
            words,
            self._pick(items["txt"], "words"),
            translations,
            [*(f"literally: {x}" for x in items["lit"].values()), *items["note"].values()],
            element.get("speaker", ""),
            times_of(element.get("begin-time-offset"), element.get("end-time-offset")),
        )

    def _words(self, element: Element) -> list[Word]:
        items = _items(element)
        if not items["txt"] and items["punct"]:
            return [Word(form, is_token=True) for form in _first(items["punct"]).split()]
        morphs = list(map(self._morph, element.iterfind(_MORPHS)))
        form = self._pick(items["txt"], "words")
        gloss, pos = self._pick(items["gls"], "word-glosses"), self._pick(items["pos"], "pos")
        return [Word(form, morphs, gloss, pos, is_token=True)]

    def _morph(self, element: Element) -> Morph:
        items = _items(element)
        form = self._pick(items["txt"] or items["cf"], "morphemes")
        if form == form.strip(BOUNDARIES):
            form = _FORM_OF_TYPE.get(element.get("type", ""), "{}").format(form)
        gloss = self._pick(items["gls"], "glosses")
        # A variant's own label, such as +PL, follows the gloss of its entry.
        gloss += self._pick(items["glsAppend"], "glosses").replace("+", ".")
        return Morph(form, gloss, _SLOT_OR_CLASS.sub("", self._pick(items["msa"], "pos")))

    def _pick(self, values: dict[str, str], role: str) -> str:
        """In the chosen writing system, or else in any, since projects fill them in unevenly."""
        if role in self.refused:
            return ""
        return next((values[x] for x in self.order[role] if x in values), _first(values))


def _items(element: Element) -> Items:
    items: Items = defaultdict(dict)
    for item in element.iterfind("item"):
        if value := value_of(text_of(item)):
            values, system = items[item.get("type", "")], item.get("lang", "")
            values[system] = f"{values[system]} {value}" if system in values else value
    return items


def _first(values: dict[str, str]) -> str:
    return next(iter(values.values()), "")


def _writing_systems(texts: Iterable[Element], path: str, kind: str) -> list[str]:
    """The most used first."""
    items = (item for text in texts for item in text.iterfind(f"{path}/item[@type='{kind}']"))
    counts = Counter(item.get("lang", "") for item in items if item.text or len(item))

    def weight(system: str) -> float:
        is_english = kind != "txt" and language_of_tag(system) == "en"
        return counts[system] / (_ENOUGH_ENGLISH if is_english else 1)

    return sorted(counts, key=weight, reverse=True)
