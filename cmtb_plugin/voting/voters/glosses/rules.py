"""A parser of plain rules over tags and glosses: phrases first, then clauses, then their links.

Only the sides on which dependents stand are learnt. It errs where a network does not, and knows
what no single sentence shows: the order that the whole corpus has.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cmtb_plugin.corpus.glosses import ENCLITIC, PROCLITIC, Gloss, Glosses
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import ArcVote, Ballot
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.voters.glosses.sides import Sides

_NOUNS = ("NOUN", "PROPN")
_NOMINALS = (*_NOUNS, "PRON", "NUM", "ADJ", "DET", "X")
_SUBORDINATE = {"CVB", "SS", "DS", "SIM", "PURP", "COND", "TEMP", "REAS", "CONC", "SUB", "SUP"}
_OF_TALK = {"TOP", "FOC", "ADD", "CONTR", "RESTR"}
_SPEECH = set("say tell ask think answer reply dire demander decir dizer сказать говорить".split())
_CASES = {"Erg": "nsubj", "Nom": "nsubj", "Acc": "obj", "Dat": "iobj", "Voc": "vocative"}


def rules_vote(examples: Sequence[Example], glosses: Sequence[Glosses]) -> list[Ballot]:
    """The examples give the tags, and their arcs together give the sides."""
    sides = Sides(examples, glosses)
    pairs = zip(examples, glosses, strict=True)
    return [Ballot(arcs=RuleParser(example.sentence, own, sides).votes()) for example, own in pairs]


@dataclass(eq=False)
class _Phrase:
    index: int
    tag: str
    reading: str
    labels: set[str]
    """Of its head word's gloss and of its function words'."""
    case: str | None
    pause_before: bool
    relations: set[str] = field(default_factory=set)
    pause_after: bool = False

    @property
    def is_predicate(self) -> bool:
        return self.tag == "VERB" or "cop" in self.relations

    @property
    def is_bare(self) -> bool:
        return self.tag in _NOMINALS and "case" not in self.relations and not self.is_predicate


class RuleParser:
    def __init__(self, sentence: Sentence, glosses: Glosses, sides: Sides) -> None:
        self._sentence, self._glosses, self._sides = sentence, glosses, sides
        self._verb_final = sides.precedes("obj")
        self._votes: list[list[ArcVote]] = [[] for _ in glosses]
        self._phrases = [self._phrase(n) for n, tag in enumerate(sentence.tags) if tag != "PUNCT"]

    def votes(self) -> list[list[ArcVote]]:
        if self._phrases:
            self._build_nominals()
            self._attach_function_words()
            predicates = self._predicates()
            self._attach_arguments(predicates)
            self._attach_punctuation(self._link_clauses(predicates))
        return self._votes

    def _phrase(self, index: int) -> _Phrase:
        gloss, tags = self._glosses[index] or Gloss("", True, (), (), None), self._sentence.tags
        case = next((item[5:] for item in gloss.features if item.startswith("Case=")), None)
        before, after = tags[index - 1 : index] == ("PUNCT",), tags[index + 1 :][:1] == ("PUNCT",)
        return _Phrase(
            index, tags[index], gloss.reading, set(gloss.labels), case, before, set(), after
        )

    def _attach(self, phrase: _Phrase, head: _Phrase, label: str, strength: float = 1.0) -> None:
        self._votes[phrase.index] = [ArcVote(head.index + 1, label, strength)]
        self._phrases.remove(phrase)
        head.relations.add(label)
        if phrase.index < head.index:
            head.pause_before = phrase.pause_before
        else:
            head.pause_after = phrase.pause_after
        if label in ("case", "mark", "aux"):
            head.labels |= phrase.labels - {ENCLITIC, PROCLITIC}
        if label == "case":
            head.case = phrase.case or "Obl"

    def _precedes(self, phrase: _Phrase, label: str) -> bool:
        index = phrase.index
        return self._sides.word_precedes(self._sentence, index, self._glosses[index], label)

    def _join(
        self,
        label: str,
        is_dependent: Callable[[_Phrase], object],
        is_head: Callable[[_Phrase], object],
        precedes: bool | None = None,
        strength: float = 1.0,
    ) -> None:
        """Attaches phrases to their neighbours, the nearest to a head first."""
        for step in (1, -1):
            for phrase in self._phrases[::-step]:
                place = self._phrases.index(phrase) + step
                if not (0 <= place < len(self._phrases) and is_dependent(phrase)):
                    continue
                forward = self._precedes(phrase, label) if precedes is None else precedes
                parted = phrase.pause_after if forward else phrase.pause_before
                if forward == (step == 1) and not parted and is_head(self._phrases[place]):
                    self._attach(phrase, self._phrases[place], label, strength)

    def _build_nominals(self) -> None:
        def is_noun(phrase: _Phrase) -> bool:
            return phrase.tag in _NOUNS

        def is_clitic(phrase: _Phrase) -> bool:
            return bool(phrase.labels & {ENCLITIC, PROCLITIC})

        sides = self._sides
        self._join("det", lambda p: p.tag == "DET" and is_clitic(p), lambda p: not is_clitic(p))
        self._join("flat", lambda p: p.tag == "PROPN", lambda p: p.tag == "PROPN", False, 0.5)
        for _ in range(2):
            self._join("amod", lambda p: p.tag == "ADJ", is_noun, sides.precedes("amod"), 0.8)
            self._join("nummod", lambda p: p.tag == "NUM", is_noun, sides.precedes("nummod"))
            self._join("nmod", lambda p: p.tag == "PRON" and "POSS" in p.labels, is_noun)
            self._join("det", lambda p: p.tag == "DET", is_noun)
        self._join("det", lambda p: p.tag == "DET", is_noun, not sides.precedes("det"), 0.6)
        genitive_first = sides.precedes("nmod")
        if not (self._verb_final or genitive_first):
            self._join("nmod", lambda p: is_noun(p) and not p.case, is_noun, False, 0.6)
        self._join("case", lambda p: p.tag == "ADP", lambda p: p.tag in (*_NOMINALS, "ADV"))
        self._join(
            "nmod",
            lambda p: p.case == "Gen" or (p.case and self._is_of(p)),
            is_noun,
            genitive_first,
        )
        self._join(
            "nmod",
            lambda p: p.is_bare and not p.case,
            lambda p: is_noun(p) and p.labels & {"POSS", "CSTR"},
            genitive_first,
            0.6,
        )

    def _is_of(self, phrase: _Phrase) -> bool:
        heads = [votes and votes[0].head == phrase.index + 1 for votes in self._votes]
        return any(
            is_own and gloss and gloss.reading in ("of", "de")
            for is_own, gloss in zip(heads, self._glosses, strict=True)
        )

    def _attach_function_words(self) -> None:
        def is_verb(phrase: _Phrase) -> bool:
            return phrase.tag == "VERB"

        def is_focus(phrase: _Phrase) -> bool:
            return phrase.tag in ("PART", "ADV") and bool(phrase.labels & {*_OF_TALK, ENCLITIC})

        def is_content(phrase: _Phrase) -> bool:
            return phrase.tag in (*_NOMINALS, "VERB", "ADV")

        for _ in range(2):
            self._join("advmod", is_focus, is_content)
            self._join("aux", lambda p: p.tag == "AUX", is_verb)
            self._join("advmod", lambda p: p.tag == "PART" and "NEG" in p.labels, is_verb)
            self._join("cop", lambda p: p.tag == "AUX" and self._is_copula(p), is_content)
            self._join("mark", lambda p: p.tag in ("SCONJ", "ADP"), lambda p: p.is_predicate)

    def _is_copula(self, phrase: _Phrase) -> bool:
        return "COP" in phrase.labels or phrase.reading.split()[:1] in (
            ["be"],
            ["être"],
            ["ser"],
            ["быть"],
        )

    def _predicates(self) -> list[_Phrase]:
        if found := [phrase for phrase in self._phrases if phrase.is_predicate]:
            return found
        content = [p for p in self._phrases if p.tag in (*_NOUNS, "ADJ", "NUM")]
        content = content or [p for p in self._phrases if p.tag in (*_NOMINALS, "ADV", "AUX")]
        return [(content or self._phrases)[-1 if self._verb_final else 0]]

    def _attach_arguments(self, predicates: list[_Phrase]) -> None:
        """Each stretch between two predicates is cut in two, and each part goes to its own."""
        places = [-1, *map(self._phrases.index, predicates), len(self._phrases)]
        gaps = [self._phrases[start + 1 : end] for start, end in itertools.pairwise(places)]
        cuts = [
            0,
            *(self._cut(gap, p) for gap, p in zip(gaps[1:-1], predicates, strict=False)),
            len(gaps[-1]),
        ]
        for number, head in enumerate(predicates):
            before, after = gaps[number][cuts[number] :], gaps[number + 1][: cuts[number + 1]]
            core = self._core_labels(head, before, after)
            for phrase in (*reversed(before), *after):
                label = core.get(phrase) or self._label(phrase)
                self._attach(phrase, head, label, 0.8 if len(predicates) == 1 else 0.6)

    def _cut(self, gap: list[_Phrase], earlier: _Phrase) -> int:
        """How many of the phrases between two predicates belong to the earlier."""
        if earlier.pause_after:
            return 0
        if self._verb_final:
            leaning = itertools.takewhile(
                lambda p: (
                    p.tag in ("PART", "AUX", "SCONJ", "CCONJ", "ADP")
                    and not self._precedes(p, "mark")
                ),
                gap,
            )
            return len(list(leaning))
        for place, phrase in enumerate(gap):
            if phrase.pause_before or phrase.tag in ("CCONJ", "SCONJ", "AUX", "INTJ"):
                return place
        if gap and not gap[-1].pause_after and self._sides.precedes("nsubj"):
            last = gap[-1]
            weak = last.tag == "PRON" and len(gap) == 1 and last.case is None
            if last.is_bare and not last.labels & {ENCLITIC, "OBJ", "ACC", "DAT"}:
                return len(gap) - (len(gap) > 1 or weak or earlier.reading in _SPEECH)
            if last.tag == "ADV":
                return len(gap) - 1
        return len(gap)

    def _core_labels(
        self, head: _Phrase, before: list[_Phrase], after: list[_Phrase]
    ) -> dict[_Phrase, str]:
        """For nominals whose case does not say what they are."""
        before, after = (
            [p for p in side if p.tag in _NOMINALS and p.case in (None, "Abs")]
            for side in (before, after)
        )
        if head.tag != "VERB":
            return dict.fromkeys((before or after)[:1], "nsubj")
        if not self._verb_final:
            if self._sides.precedes("nsubj"):
                return {**dict.fromkeys(before[-1:], "nsubj"), **dict.fromkeys(after[:1], "obj")}
            return dict(zip(after, ("nsubj", "obj"), strict=False)) if after[1:] else {}
        if before[1:]:
            return {before[-2]: "nsubj", before[-1]: "obj"}
        return {}

    def _label(self, phrase: _Phrase) -> str:
        if phrase.tag in _NOMINALS:
            return _CASES.get(phrase.case or "", BLANK if phrase.case in (None, "Abs") else "obl")
        labels = {
            "ADV": "advmod",
            "CCONJ": "cc",
            "SCONJ": "mark",
            "INTJ": "discourse",
            "AUX": "aux",
        }
        return labels.get(phrase.tag, "advmod" if "NEG" in phrase.labels else BLANK)

    def _link_clauses(self, clauses: list[_Phrase]) -> _Phrase:
        """Returns the root."""

        def kind(clause: _Phrase) -> str | None:
            if "INF" in clause.labels:
                return "xcomp"
            if clause.labels & {"QUOT", "COMP"}:
                return "ccomp"
            if clause.labels & _SUBORDINATE:
                return "advcl"
            return BLANK if "mark" in clause.relations or clause.labels & {"NMLZ", "PTCP"} else None

        step = 1 if self._verb_final else -1
        main = [
            clause
            for place, clause in enumerate(clauses)
            if kind(clause) is None
            and not (0 <= place + step < len(clauses) and clauses[place + step].reading in _SPEECH)
        ] or [clauses[-1 if self._verb_final else 0]]
        root = main[-1 if self._verb_final else 0]
        for place, clause in enumerate(clauses):
            if clause is root:
                continue
            ahead = clauses[place + 1 :] if self._verb_final else clauses[:place][::-1]
            beyond_root = (clause.index > root.index) == self._verb_final
            if clause in main or not ahead or beyond_root:
                self._attach(clause, root, kind(clause) or BLANK, 0.4)
            else:
                label = (
                    "ccomp"
                    if ahead[0].reading in _SPEECH and kind(clause) != "advcl"
                    else kind(clause)
                )
                self._attach(clause, ahead[0], label or BLANK, 0.6)
        self._votes[root.index] = [ArcVote(0, "root", 0.8 if len(main) == 1 else 0.5)]
        return root

    def _attach_punctuation(self, root: _Phrase) -> None:
        """A mark at either end hangs on the root."""
        tags = self._sentence.tags
        words = [index for index, tag in enumerate(tags) if tag != "PUNCT"]
        for index in (*range(words[0]), *range(words[-1] + 1, len(tags))):
            self._votes[index] = [
                ArcVote(root.index + 1, "punct", self._votes[root.index][0].strength)
            ]
