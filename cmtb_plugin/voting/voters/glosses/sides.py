"""On which side of its head each kind of word stands, as the corpus itself shows."""

import math
from collections import Counter
from collections.abc import Sequence

from cmtb_plugin.corpus.glosses import ENCLITIC, PROCLITIC, Gloss, Glosses
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.voting.training_set import Example

_HARMONIC = ("case", "mark", "aux", "cop")
"""Where objects precede their verbs, these mostly follow their heads."""


class Sides:
    def __init__(self, examples: Sequence[Example], glosses: Sequence[Glosses]) -> None:
        self._arcs: Counter[tuple[str, bool]] = Counter()
        self._edges: Counter[tuple[str, bool]] = Counter()
        for (sentence, weights, _), own in zip(examples, glosses, strict=True):
            arcs = zip(sentence.heads, sentence.labels, weights.arcs, strict=True)
            for number, (head, label, weight) in enumerate(arcs, 1):
                if head:
                    self._arcs[label, number < head] += weight
            tags = ("PUNCT", *sentence.tags, "PUNCT")
            for index, gloss in enumerate(own):
                first, last = tags[index] == "PUNCT", tags[index + 2] == "PUNCT"
                if first != last:
                    self._edges[_type(sentence, index, gloss), first] += 1

    def precedes(self, label: str) -> bool:
        return self._odds(label) > 0

    def word_precedes(
        self, sentence: Sentence, index: int, gloss: Gloss | None, label: str
    ) -> bool:
        """A function word that opens phrases more often than it ends them leans forward."""
        if gloss and (ENCLITIC in gloss.labels or PROCLITIC in gloss.labels):
            return PROCLITIC in gloss.labels
        kind = _type(sentence, index, gloss)
        own = math.log((self._edges[kind, True] + 1) / (self._edges[kind, False] + 1))
        return own + max(min(self._odds(label), 1.5), -1.5) > 0

    def _odds(self, label: str) -> float:
        odds = math.log((self._arcs[label, True] + 2) / (self._arcs[label, False] + 2))
        return odds - self._odds("obj") / 2 if label in _HARMONIC else odds


def _type(sentence: Sentence, index: int, gloss: Gloss | None) -> str:
    return f"{sentence.words[index].lower()} {gloss and gloss.reading}"
