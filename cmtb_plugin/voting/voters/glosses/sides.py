"""On which side of its head each kind of word stands, as the corpus itself shows.

Elected arcs lean to the order of the base's sources, so the order of tags counts for more.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

from cmtb_plugin.corpus.glosses import ENCLITIC, PROCLITIC, Gloss, Glosses
from cmtb_plugin.voting.training_set import Example

_MODIFIERS = {"ADJ": "amod", "NUM": "nummod", "DET": "det"}
_NOUNS_BEFORE_A_FINAL_VERB = 0.66
"""Their least share. Where the verb is in the middle, subjects alone make up to a half."""
_MOST_FROM_THE_KIND = 1.2
"""In log odds. So a word that is seen often enough can stand apart from its kind."""


class Sides:
    def __init__(self, examples: Sequence[Example], glosses: Sequence[Glosses]) -> None:
        self._counts: defaultdict[tuple[str, bool], float] = defaultdict(float)
        for example, own in zip(examples, glosses, strict=True):
            self._count(example, own)
        nouns = self._odds("noun")
        self.verb_final = 1 / (1 + math.exp(-nouns)) > _NOUNS_BEFORE_A_FINAL_VERB

    def precedes(self, label: str) -> bool:
        return self._leaning(label) > 0

    def word_precedes(self, word: str, gloss: Gloss | None, label: str) -> bool:
        """A function word that opens phrases more often than it ends them leans forward."""
        if gloss and (ENCLITIC in gloss.labels or PROCLITIC in gloss.labels):
            return PROCLITIC in gloss.labels
        usual = max(min(self._leaning(label), _MOST_FROM_THE_KIND), -_MOST_FROM_THE_KIND)
        return self._odds(_type(word, gloss)) + usual > 0

    def _leaning(self, label: str) -> float:
        """Adpositions and their like go with the verb, and genitives with objects (Dryer 1992)."""
        order = 1 if self.verb_final else -1
        if label in ("case", "mark", "aux", "cop"):
            return self._odds(label) / 2 - 1.5 * order
        if label in ("nmod", "acl"):
            return self._odds(label) + 1.5 * order
        return -1 if label == "focus" else self._odds(label)

    def _odds(self, kind: str) -> float:
        return math.log((self._counts[kind, True] + 1) / (self._counts[kind, False] + 1))

    def _count(self, example: Example, glosses: Glosses) -> None:
        sentence, weights, _ = example
        tags = ("PUNCT", *sentence.tags, "PUNCT")
        arcs = zip(sentence.heads, sentence.labels, weights.arcs, strict=True)
        for number, (head, label, weight) in enumerate(arcs, 1):
            if head and label not in _MODIFIERS.values():
                self._counts[label, number < head] += weight
        for index, (word, gloss) in enumerate(zip(sentence.words, glosses, strict=True)):
            before, tag, after = tags[index : index + 3]
            if (before == "PUNCT") != (after == "PUNCT"):
                self._counts[_type(word, gloss), before == "PUNCT"] += 1
            if tag in _MODIFIERS and (before == "NOUN") != (after == "NOUN"):
                self._counts[_MODIFIERS[tag], after == "NOUN"] += 1
                self._counts[_type(word, gloss), after == "NOUN"] += 1
        for _, group in itertools.groupby(tags, "PUNCT".__eq__):
            run = list(group)
            if verbs := [place for place, tag in enumerate(run) if tag == "VERB"]:
                self._counts["noun", True] += run[: verbs[0]].count("NOUN")
                self._counts["noun", False] += run[verbs[-1] :].count("NOUN")


def _type(word: str, gloss: Gloss | None) -> str:
    return f"{word.lower()} {gloss and gloss.reading}"
