"""A tree that can be rebuilt: each word with its gloss and its dependents."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cmtb_plugin.corpus.sentence import BLANK, Tree, universal_label

_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON", "NUM")


@dataclass(eq=False)
class Phrase:
    stem: str
    """A lemma, or the labels of a grammatical word."""
    tag: str
    label: str
    features: dict[str, str] = field(default_factory=dict)
    offset: int = 0
    """In the source: the word's place less its head's. 0 for a new word."""
    place: float | None = None
    """Where it must go: before its head if negative, and the farther the larger."""
    clitic: bool = False
    is_question: bool = False
    lost_object: bool = False
    prefixes: list[str] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)
    head: "Phrase | None" = None
    dependents: list["Phrase"] = field(default_factory=list)

    @classmethod
    def of(cls, tree: Tree) -> "Phrase":
        """The root. Punctuation is left out, as speech has its own."""
        phrases: dict[int, Phrase] = {}
        for number in tree.top_down():
            index, head = number - 1, tree.heads[number - 1]
            tag, lemma = tree.tags[index], tree.lemmas[index]
            if head and (tag == "PUNCT" or head not in phrases):
                continue
            # Some treebanks list morphemes after a plus, or give a second stem after a hash.
            stem = (tree.words[index] if lemma == BLANK else lemma).split("+")[0].split("#")[0]
            items = (item.partition("=") for item in tree.features[index].split("|"))
            features = {name: value for name, _, value in items if value}
            stem = stem.title() if tag == "PROPN" or stem == "I" else stem.lower()
            phrases[number] = cls(stem, tag, tree.labels[index], features, number - head)
            if head:
                phrases[head].adopt(phrases[number])
        root = next(iter(phrases.values()))
        root.is_question = "?" in tree.words[-1]
        return root

    @property
    def relation(self) -> str:
        return universal_label(self.label)

    @property
    def is_clause(self) -> bool:
        if self.relation in ("amod", "case", "compound", "flat", "fixed", "aux", "cop", "mark"):
            return False
        return self.tag == "VERB" or bool(self.find("cop", "nsubj", "aux"))

    @property
    def is_nominal(self) -> bool:
        return self.tag in _NOMINAL_TAGS and self.relation not in ("flat", "compound", "nummod")

    @property
    def is_pronoun(self) -> bool:
        personal = self.features.get("PronType", "Prs") == "Prs"
        return self.tag == "PRON" and personal and "Person" in self.features

    def find(self, *relations: str) -> list["Phrase"]:
        return [phrase for phrase in self.dependents if phrase.relation in relations]

    def adopt(self, phrase: "Phrase") -> "Phrase":
        if phrase.head:
            phrase.head.dependents.remove(phrase)
        phrase.head = self
        self.dependents.append(phrase)
        return phrase

    def add(
        self, stem: str, tag: str, label: str, place: float | None = None, clitic: bool = False
    ) -> "Phrase":
        return self.adopt(Phrase(stem, tag, label, place=place, clitic=clitic))

    def detach(self) -> None:
        if self.head:
            self.head.dependents.remove(self)
            self.head = None

    def top_down(self) -> Iterator["Phrase"]:
        """A word's dependents are looked up after its turn, so they can be changed in it."""
        waiting = [self]
        while waiting:
            phrase = waiting.pop()
            yield phrase
            waiting += reversed(phrase.dependents)
