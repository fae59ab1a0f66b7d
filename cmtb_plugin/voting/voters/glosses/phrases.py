"""The first half of the rules: neighbouring words join into phrases."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cmtb_plugin.corpus.glosses import ENCLITIC, PROCLITIC, Gloss, Glosses
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import ArcVote
from cmtb_plugin.voting.voters.glosses.sides import Sides

NOUNS = ("NOUN", "PROPN")
NOMINALS = (*NOUNS, "PRON", "NUM", "ADJ", "DET", "X")
FOCUS = frozenset({"TOP", "FOC", "ADD", "CONTR", "RESTR"})

_CLITIC = frozenset({ENCLITIC, PROCLITIC})
_COPULAS = ("be", "être", "ser", "estar", "быть")
_NO_GLOSS = Gloss("", True, (), (), None)


@dataclass(eq=False)
class Phrase:
    """A word with the dependents that it has so far."""

    index: int
    word: str
    tag: str
    gloss: Gloss
    labels: set[str]
    """Of its own gloss, and of its function words'."""
    case: str | None
    pause_before: bool
    pause_after: bool
    relations: set[str] = field(default_factory=set)

    def feature(self, name: str) -> str | None:
        items = (item.partition("=") for item in self.gloss.features)
        return next((value for own, _, value in items if own == name), None)

    @property
    def is_predicate(self) -> bool:
        return self.tag == "VERB" or not self.relations.isdisjoint({"cop", "aux"})

    @property
    def is_noun(self) -> bool:
        return self.tag in NOUNS

    @property
    def is_clitic(self) -> bool:
        return not self.labels.isdisjoint(_CLITIC)

    @property
    def is_bare(self) -> bool:
        return self.tag in NOMINALS and self.case in (None, "Abs") and not self.is_predicate


Test = Callable[[Phrase], object]


class Phrases:
    """The words of a sentence that have no head yet, and the votes on those that have."""

    def __init__(self, sentence: Sentence, glosses: Glosses, sides: Sides) -> None:
        self.sides = sides
        self.votes: list[list[ArcVote]] = [[] for _ in glosses]
        self.open: list[Phrase] = []
        tags = ("", *sentence.tags, "")
        for index, (word, gloss) in enumerate(zip(sentence.words, glosses, strict=True)):
            before, tag, after = tags[index : index + 3]
            gloss, pauses = gloss or _NO_GLOSS, (before == "PUNCT", after == "PUNCT")
            if tag != "PUNCT":
                self.open.append(Phrase(index, word, tag, gloss, set(gloss.labels), None, *pauses))
                self.open[-1].case = self.open[-1].feature("Case")

    def attach(self, phrase: Phrase, head: Phrase, label: str, strength: float = 1.0) -> None:
        self.votes[phrase.index] = [ArcVote(head.index + 1, label, strength)]
        if phrase in self.open:
            self.open.remove(phrase)
        head.relations.add(label)
        if phrase.index < head.index:
            head.pause_before = phrase.pause_before
        else:
            head.pause_after = phrase.pause_after
        if label in ("case", "mark", "aux"):
            head.labels |= phrase.labels - _CLITIC
        if label == "case":
            head.case = "Gen" if phrase.gloss.reading in ("of", "de") else phrase.case or "Obl"
        elif label == "det":
            head.case = head.case or phrase.case

    def precedes(self, phrase: Phrase, kind: str) -> bool:
        gloss = None if phrase.gloss is _NO_GLOSS else phrase.gloss
        return self.sides.word_precedes(phrase.word, gloss, kind)

    def join_all(self) -> None:
        self._join_modifiers()
        self._join_cases()
        self._join_function_words()

    def _join(
        self,
        label: str,
        is_dependent: Test,
        is_head: Test,
        precedes: bool | str,
        strength: float = 1.0,
    ) -> None:
        """Attaches phrases to their neighbours, on a given side or on that of a kind of word."""
        for step in (1, -1):
            for phrase in filter(is_dependent, self.open[::-step]):
                place = self.open.index(phrase) + step
                forward = self.precedes(phrase, precedes) if isinstance(precedes, str) else precedes
                parted = phrase.pause_after if forward else phrase.pause_before
                if forward != (step == 1) or parted or not 0 <= place < len(self.open):
                    continue
                if is_head(self.open[place]):
                    self.attach(phrase, self.open[place], label, strength)

    def _join_modifiers(self) -> None:
        def is_determiner(phrase: Phrase) -> bool:
            return phrase.tag == "DET" or (phrase.tag == "PRON" and _points(phrase))

        join, precedes = self._join, self.sides.precedes
        join(
            "det",
            lambda p: p.gloss.tag == "DET" and p.is_clitic and not _points(p),
            _is_content,
            "det",
        )
        join("flat", lambda p: p.tag == "PROPN", lambda p: p.tag == "PROPN", False, 0.5)
        for _ in range(2):
            join("amod", lambda p: p.tag == "ADJ", _is_noun, precedes("amod"), 0.8)
            join("nummod", lambda p: p.tag == "NUM", _is_noun, precedes("nummod"))
            join("nmod", lambda p: p.tag == "PRON" and "POSS" in p.labels, _is_noun, "nmod")
            join("det", is_determiner, _is_noun, "det", 0.9)
        join("det", lambda p: p.tag == "DET", _is_noun, not precedes("det"), 0.5)

    def _join_cases(self) -> None:
        join, first = self._join, self.sides.precedes("nmod")
        if not (self.sides.verb_final or first):
            join("nmod", lambda p: p.is_noun and not p.case, _is_noun, False, 0.6)
        for _ in range(2):
            join("advmod", _is_focus, lambda p: p.tag in (*NOMINALS, "ADV"), "focus")
            join("case", lambda p: p.tag == "ADP", lambda p: p.tag in (*NOMINALS, "ADV"), "case")
        join("nmod", lambda p: p.case == "Gen" and p.tag in NOMINALS, _is_noun, first)
        join(
            "nmod",
            lambda p: p.is_bare,
            lambda p: p.is_noun and p.labels & {"POSS", "CSTR"},
            first,
            0.6,
        )

    def _join_function_words(self) -> None:
        def is_verb(phrase: Phrase) -> bool:
            return phrase.tag == "VERB"

        def is_subordinator(phrase: Phrase) -> bool:
            return phrase.tag == "SCONJ" or (
                phrase.tag == "ADP" and self.sides.verb_final and phrase.is_clitic
            )

        join = self._join
        for _ in range(3):
            join("advmod", _is_focus, _is_content, "focus")
            join("aux", lambda p: p.tag == "AUX", lambda p: p.is_predicate, "aux")
            join("advmod", lambda p: p.tag == "PART" and "NEG" in p.labels, is_verb, "advmod")
            join("cop", _is_copula, _is_content, "cop", 0.8)
            join("mark", is_subordinator, lambda p: p.is_predicate, "mark")
            join(
                "case",
                lambda p: p.tag in ("ADP", "SCONJ") and p.is_clitic,
                _is_content,
                "case",
                0.7,
            )
            join("cc", lambda p: p.tag == "CCONJ" and p.is_clitic, _is_content, "cc")
            join(
                BLANK,
                lambda p: p.is_clitic and p.tag not in ("PRON", "VERB"),
                _is_content,
                "focus",
                0.8,
            )
        join("aux", lambda p: p.tag == "AUX" and p.feature("Person"), _is_content, "aux", 0.6)


def _is_noun(phrase: Phrase) -> bool:
    return phrase.is_noun


def _is_content(phrase: Phrase) -> bool:
    return phrase.tag in (*NOMINALS, "VERB", "ADV")


def _points(phrase: Phrase) -> bool:
    return phrase.feature("PronType") == "Dem"


def _is_focus(phrase: Phrase) -> bool:
    marked = phrase.labels & FOCUS or (phrase.is_clitic and phrase.gloss.lexical)
    return phrase.tag in ("PART", "ADV") and bool(marked)


def _is_copula(phrase: Phrase) -> bool:
    stem = phrase.gloss.reading.partition(" ")[0]
    return phrase.tag == "AUX" and (
        stem in _COPULAS or not phrase.labels.isdisjoint({"COP", "AUX"})
    )
