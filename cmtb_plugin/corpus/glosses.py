"""What an interlinear gloss says: its lexical part, its labels, and their features and tag."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cmtb_plugin.corpus.gloss_pieces import Piece, Spellings
from cmtb_plugin.corpus.sentence import BLANK, Sentence

ENCLITIC, PROCLITIC = "ENCLITIC", "PROCLITIC"
"""Among a gloss's labels if it starts, or ends, with a clitic's mark."""
UNKNOWN_STEM = "***"
"""As FLEx writes it. With labels, it makes a gloss that is lexical but has no reading."""

_UNKNOWN_MORPHEME = re.compile(r"(?:^|[-= ])(?:\*\*\*|\?+|_)(?:$|[-= ])")
_PERSONS = ("1", "2", "3", "4")
_ROLES = {"SBJ": "", "A": "", "OBJ": "[obj]", "IO": "[io]", "POSS": "[psor]"}
_AGREEMENT = ("Person", "Number", "Gender", "Clusivity")
_AFTER_PERSON = {"S": "SG", "P": "PL", "D": "DU", "E": "EXCL", "I": "INCL", "IN": "INCL"}
_TAG_ORDER = ("VERB", "AUX", "PRON", "DET", "SCONJ", "ADP", "CCONJ")
"""Of a word's labels, the one whose tag is first here decides: `1SG.FUT` is an auxiliary."""
_PRONOUNS = {
    "1": ("I", "me", "my"),
    "1 plural": ("we", "us", "our"),
    "2": ("you", "you", "your"),
    "2 plural": ("you", "you", "your"),
    "3": ("he", "him", "his"),
    "3 feminine": ("she", "her", "her"),
    "3 plural": ("they", "them", "their"),
}
_LONGEST_GLOSS = 300


class Gloss(NamedTuple):
    reading: str
    """What the encoder reads: the lexical part, or else an English function word, or nothing."""
    lexical: bool
    labels: tuple[str, ...]
    features: tuple[str, ...]
    tag: str | None
    """For a word that is only labels."""


Glosses = Sequence[Gloss | None]
"""Those of a sentence's words."""


class Meaning(NamedTuple):
    """A row of the table. `tag` and `word` are for a word that is only this label."""

    label: str
    features: tuple[str, ...] = ()
    tag: str | None = None
    word: str = ""


class GlossTable:
    """The meanings of labels.

    `own` holds a corpus's spellings that differ from the defaults, with None for one that is no
    label. With `noun_classes`, a number without SG or PL is a class, as in Bantu, and no person.
    """

    def __init__(
        self,
        own: Mapping[str, Meaning | None] | None = None,
        noun_classes: bool = False,
        rows: Iterable[str] | None = None,
    ) -> None:
        self.own = dict(own or {})
        self.noun_classes = noun_classes
        self._rows = _default_rows() if rows is None else tuple(rows)
        self._meanings: dict[str, Meaning] = {}
        ordinary: set[str] = set()
        for row in self._rows:
            label, variants, words, features, tag, word = row.replace(BLANK, "").split("\t")
            meaning = Meaning(label, tuple(filter(None, features.split("|"))), tag or None, word)
            self._meanings.update(dict.fromkeys([label, *variants.split()], meaning))
            ordinary.update(words.split())
        self._order = {label: number for number, label in enumerate(self._meanings)}
        stated = {spelling: meaning is not None for spelling, meaning in self.own.items()}
        self._spellings = Spellings(self._meanings, ordinary, stated)
        self._remembered = lru_cache(100_000)(self._read)

    @classmethod
    def for_corpus(cls, sentences: Iterable[Sentence]) -> "GlossTable":
        """The defaults, but for the traditions of glossing that the corpus plainly follows."""
        table = cls()
        glosses = {gloss for s in sentences for gloss in glosses_of(s) if gloss}
        spellings = {p.text for gloss in glosses for p in table.pieces(gloss) if p.is_label}
        labels = {label for gloss in glosses for label in table.read(gloss).labels}
        own: dict[str, Meaning | None] = {}
        if {"INAC", "INACC"} & {spelling.upper() for spelling in spellings}:
            # Beside the inaccompli of French grammars, ACC is the accompli.
            own = {text: table.meaning("PFV") for text in spellings if text.upper() == "ACC"}
        return cls(own, noun_classes=sum(f"CL{n}" in labels for n in range(5, 19)) >= 5)

    def edited(self, own: Mapping[str, Meaning | None]) -> "GlossTable":
        return GlossTable({**self.own, **own}, self.noun_classes, self._rows)

    def to_json(self) -> dict[str, Any]:
        own = {
            text: meaning and [meaning.label, list(meaning.features), meaning.tag, meaning.word]
            for text, meaning in self.own.items()
        }
        return {"rows": list(self._rows), "own": own, "noun_classes": self.noun_classes}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "GlossTable":
        own = {
            text: row and Meaning(row[0], tuple(row[1]), row[2], row[3])
            for text, row in stored["own"].items()
        }
        return cls(own, stored["noun_classes"], stored["rows"])

    def __reduce__(self) -> tuple[Any, ...]:
        return GlossTable, (self.own, self.noun_classes, self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GlossTable) and self.to_json() == other.to_json()

    def read(self, gloss: str) -> Gloss:
        return self._remembered(gloss)

    def pieces(self, gloss: str) -> list[Piece]:
        return self._spellings.pieces(gloss[:_LONGEST_GLOSS])

    def meaning(self, spelling: str) -> Meaning:
        capitals = spelling.upper()
        return self.own.get(spelling) or self._meanings.get(capitals) or Meaning(capitals)

    def _read(self, gloss: str) -> Gloss:
        pieces = self.pieces(gloss)
        stem = _lexical_part(pieces)
        lexical = bool(stem or _UNKNOWN_MORPHEME.search(gloss))
        morphemes = [
            list(self._meanings_in([piece for piece in group if piece.is_label or not piece.gap]))
            for _, group in itertools.groupby(pieces, lambda piece: piece.morpheme)
        ]
        meanings = [meaning for morpheme in morphemes for meaning in morpheme]
        labels = [meaning.label for meaning in meanings]
        if pieces and (mark := re.match("[-=]", gloss) or re.search("[-=]$", gloss)):
            labels.append(PROCLITIC if mark.start() else ENCLITIC)
        arrows = [p.morpheme for p in pieces[1:] if ">" in p.gap and p.text in _PERSONS]
        numbers = sorted({piece.morpheme for piece in pieces})
        features: dict[str, str] = {}
        for number, morpheme in zip(numbers, morphemes, strict=True):
            features.update(_features(morpheme, number in arrows, alone=not lexical))
        if "Tense" in features and features.get("PronType") == "Dem":
            # In PROX.FUT, it is the time that is near.
            features = {k: v for k, v in features.items() if k not in ("PronType", "Deixis")}
        tag, word = (None, stem) if lexical else self._function_word(meanings, features)
        listed = tuple(sorted((f"{k}={v}" for k, v in features.items()), key=str.lower))
        return Gloss(word, lexical, tuple(dict.fromkeys(labels)), listed, tag)

    def _meanings_in(self, pieces: list[Piece]) -> Iterator[Meaning]:
        """The meanings of one morpheme's labels. Digits and letters depend on what they touch."""
        after_person = False
        for index, piece in enumerate(pieces):
            text = piece.text
            before = pieces[index - 1] if index and not piece.gap else None
            after = self.meaning(pieces[index + 1].text) if pieces[index + 1 :] else Meaning("")
            fused, after_person = after_person and before is not None, False
            if not piece.is_label:
                continue
            if text in self.own:
                yield self.meaning(text)
            elif text.isdecimal():
                numbered = after.label in ("SG", "PL", "DU", "NSG")
                if before and not numbered and not self._takes_person(before):
                    if before.is_label:
                        yield Meaning(self.meaning(before.text).label + text)
                elif text in _PERSONS and (numbered or not self.noun_classes):
                    after_person = True
                    yield self.meaning(text)
                else:
                    yield Meaning("CL")
                    yield Meaning(f"CL{text}")
            elif fused and text.upper() in _AFTER_PERSON:
                after_person = text.upper() in "SPD"
                yield self.meaning(_AFTER_PERSON[text.upper()])
            elif text.upper() == "SUB" and pieces[0].text in _PERSONS:
                yield self.meaning("SBJV")
            else:
                yield self.meaning("A" if text == "E" and after.label in _PERSONS else text)

    def _takes_person(self, piece: Piece) -> bool:
        label = self.meaning(piece.text).label
        return piece.is_label and label in (*_ROLES, "PRO", "E", "B", "ERG", "ABS")

    def _function_word(
        self, meanings: list[Meaning], features: dict[str, str]
    ) -> tuple[str | None, str]:
        def rank(meaning: Meaning) -> tuple[bool, bool, int, int]:
            order = (*_TAG_ORDER, meaning.tag).index(meaning.tag)
            minor = not meaning.word and meaning.tag != "ADP"
            return meaning.tag is None, minor, order, self._order.get(meaning.label, -1)

        if not meanings:
            return None, ""
        chief = min(meanings, key=rank)
        negation = [meaning for meaning in meanings if "Polarity=Neg" in meaning.features]
        if negation and chief.tag == "AUX" and chief.features and "Person" not in features:
            chief = negation[0]
        if chief.tag == "AUX" and "Case" in features and "Person" in features:
            chief = min(meanings, key=lambda meaning: meaning.tag != "PRON")
        if chief.label not in "123" or chief != self._meanings.get(chief.label):
            return chief.tag, chief.word
        kind = chief.label
        if features.get("Number", "Sing") != "Sing" or "Clusivity" in features:
            kind += " plural"
        elif kind == "3" and features.get("Gender") == "Fem":
            kind += " feminine"
        labels = {meaning.label for meaning in meanings}
        if labels & {"POSS", "GEN"}:
            return chief.tag, _PRONOUNS[kind][2]
        oblique = labels & {"OBJ", "IO"} or features.get("Case", "Nom") not in ("Nom", "Erg", "Abs")
        return chief.tag, _PRONOUNS[kind][bool(oblique)]


@cache
def _default_rows() -> tuple[str, ...]:
    text = Path(__file__).with_name("gloss_labels.tsv").read_text(encoding="utf-8")
    return tuple(text.splitlines()[1:])


def _lexical_part(pieces: list[Piece]) -> str:
    """Without remarks in brackets, second senses, repeats, and the `to` of `to_help`."""
    words = [piece for piece in pieces if not piece.is_label]
    words = [piece for piece in words if not piece.bracketed] or words
    kept: list[str] = []
    other_sense = None
    for piece in words:
        if kept and re.search("[/,;]", piece.gap):
            other_sense = piece.morpheme
        if piece.morpheme != other_sense and piece.text not in kept:
            kept.append(piece.text)
    return re.sub("^to (?!the |a )", "", " ".join(kept))


def _features(meanings: list[Meaning], is_object: bool, alone: bool) -> dict[str, str]:
    """One morpheme's features. Agreement with anything but the subject goes in a layer."""
    features = dict(item.split("=", 1) for meaning in meanings for item in meaning.features)
    labels = [meaning.label for meaning in meanings]
    roles = [_ROLES[label] for label in labels if label in _ROLES]
    layer = "[obj]" if is_object else roles[0] if roles and not alone else ""
    if not alone and "Person" in features and features.get("Case") == "Gen":
        layer = "[psor]"
        del features["Case"]
    if not layer or not ("Person" in features or "Number" in features):
        return features
    features.pop("Poss", None)
    return {name + layer * (name in _AGREEMENT): value for name, value in features.items()}


def gloss_of(sentence: Sentence, index: int) -> str | None:
    """The word's whole gloss, with a clitic's mark where only its form or its token shows that."""
    if "Gloss=" not in sentence.misc[index]:
        return None
    whole, by_morpheme = (
        value if (value := sentence.misc_value(index, key)) and re.search(r"[^\W_]", value) else ""
        for key in ("Gloss", "MGloss")
    )
    gloss = by_morpheme or whole
    if not gloss:
        return None
    if whole and whole != by_morpheme and _UNKNOWN_MORPHEME.search(by_morpheme):
        gloss = f"{whole}-{by_morpheme}"
    word = sentence.words[index]
    if "=" in (gloss[0], gloss[-1]) or not word.strip("="):
        return gloss
    if "=" in (word[0], word[-1]):
        return f"={gloss}" if word[0] == "=" else f"{gloss}="
    if gloss.isupper():
        for _, line in sentence.other_lines:
            span = re.match(r"(\d+)-(\d+)\t", line)
            if span and int(span[1]) <= index + 1 <= int(span[2]):
                return f"{gloss}=" if int(span[1]) == index + 1 else f"={gloss}"
    return gloss


def glosses_of(sentence: Sentence) -> list[str | None]:
    return [gloss_of(sentence, index) for index in range(len(sentence))]


def stem_morph(sentence: Sentence, index: int, table: GlossTable) -> str | None:
    """The morph of `MSeg` that has the lexical gloss, or else the one most like the word."""
    segmented, gloss = sentence.misc_value(index, "MSeg"), gloss_of(sentence, index)
    morphs = re.findall(r"[^-=~<>\s]+", segmented or "")
    if not (morphs and gloss):
        return None
    glosses = re.findall(r"(?:\[[^\]]*\]|\d\w*>|[^-=~<>\s])+", gloss)
    stems = [number for number, part in enumerate(glosses) if table.read(part).lexical]
    if len(morphs) == len(glosses) and stems:
        return morphs[stems[0]]
    letters = set(unicodedata.normalize("NFD", sentence.words[index].lower()))
    return max(morphs, key=lambda morph: sum(letter in letters for letter in morph))
