"""The random grammar of one line, and the function words of the languages that we gloss in."""

import random
from typing import Any, TypeVar

from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

Option = TypeVar("Option")

GLOSSING_LANGUAGES = ("en", "fr", "es", "pt", "ru")

_ORDERS = {"SOV": 46, "SVO": 34, "VSO": 9, "VOS": 3, "SOVX": 5, "OVS": 3}
"""Roughly their shares among the world's languages. In SOVX, obliques follow the verb."""

_FUNCTION_WORDS = {
    "case": {
        "GEN": "of 's de",
        "DAT": "to à a к",
        "ALL": "into toward towards onto vers hacia",
        "LOC": "in at on within dans en sur chez em в на у при",
        "ABL": "from since than depuis desde из от",
        "COM": "with avec con com с",
        "INS": "by via par por",
        "BEN": "for pour para для",
        "PERL": "through across along через по",
        "EQU": "like as comme como как",
        "TERM": "until till jusque hasta até до",
        "ABE": "without sans sin sem без",
    },
    "mark": {
        "COND": "if unless si se если",
        "REAS": "because since parce car porque pois потому поскольку",
        "TEMP": "when once before quand lorsque cuando quando когда",
        "SIM": "while as en mientras enquanto пока",
        "SEQ": "after après tras após",
        "CONC": "although though aunque embora хотя",
        "PURP": "to so for in pour afin para чтобы",
        "COMP": "that whether que что",
    },
    "aux": {
        "FUT": "will shall",
        "PRF": "have avoir haber ter",
        "PROG": "be estar",
        "IRR": "would бы",
        "POT": "can could may might pouvoir poder",
        "NEC": "must should ought devoir deber",
        "": "do get être ser быть",
    },
    "advmod": {
        "NEG": "not n't nt pas no não не",
        "ADD": "also too even aussi también também также тоже и",
        "RESTR": "only just seulement solo só только лишь",
        "EMPH": "really indeed же",
        "SEQ": "then puis luego затем",
    },
    "det": {"PROX": "this these ce este этот", "DIST": "that those ese aquel esse тот"},
}
_LABELS = {
    (relation, lemma): label
    for relation, labels in _FUNCTION_WORDS.items()
    for label, lemmas in labels.items()
    for lemma in lemmas.split()
}


class Grammar:
    """A trait is drawn when it is first asked for, and then holds for the whole line."""

    def __init__(self, language: str, generator: random.Random) -> None:
        self.language, self.random = language, generator
        self._traits: dict[str, Any] = {}
        self.reorders = language in GLOSSING_LANGUAGES
        self.order = self.choice("order", _ORDERS) if self.reorders else None
        self.verb_final = self.order in ("SOV", "OVS")
        self.affixing = self.has("affixes", 0.9 if self.verb_final or not self.reorders else 0.55)

    def has(self, trait: str, share: float) -> bool:
        if trait not in self._traits:
            self._traits[trait] = self.random.random() < share
        return self._traits[trait]

    def choice(self, trait: str, weights: dict[Option, Any]) -> Option:
        if trait not in self._traits:
            self._traits[trait] = self.random.choices(list(weights), list(weights.values()))[0]
        return self._traits[trait]

    def side(self, trait: str, if_verb_final: float, otherwise: float) -> int:
        """-1 for before the head, with these chances, and else 1."""
        return -1 if self.has(trait, if_verb_final if self.verb_final else otherwise) else 1

    def now(self, chance: float) -> bool:
        """A choice for one word only."""
        return self.random.random() < chance

    def any_of(self, words: str) -> str:
        return self.random.choice(words.split())

    def label_for(self, word: Phrase, relation: str | None = None) -> str | None:
        return _LABELS.get((relation or word.relation, word.stem)) if self.reorders else None

    def affix(self, phrase: Phrase, label: str, slot: str, prefixing: float = 0.2) -> None:
        before = self.has(f"{slot} prefix", prefixing / (2 if self.verb_final else 1))
        (phrase.prefixes if before else phrase.suffixes).append(label)

    def unknown_label(self) -> str:
        """Every corpus has labels that no table has."""
        return "".join(self.random.choices("BCDGKLMNRTVZ", k=4))


def agreement(features: dict[str, str], layer: str = "") -> str:
    """Person and number as one label, such as 3SG."""
    number = {"Plur": "PL", "Dual": "DU"}.get(features.get(f"Number{layer}", ""), "SG")
    person = features.get(f"Person{layer}", "3")
    return (person if person in ("1", "2") else "3") + number
