"""Written sentences cut down to the utterances that fieldwork records."""

import random
from collections.abc import Iterator

from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_LENGTHS = (3, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 14, 16, 19, 23)
"""In source words, of which a third will become affixes or go."""
_READINESS_TO_GO = {
    "parataxis": 6, "appos": 6, "nmod": 4, "compound": 5, "amod": 3, "flat": 4, "acl": 2,
    "conj": 2, "advcl": 1.5, "obl": 1.5, "advmod": 1, "nummod": 1, "ccomp": 0.3, "dislocated": 1,
}  # fmt: skip
_NOT_SPOKEN = ("list", "goeswith", "orphan", "dep", "reparandum")
_CLAUSES = ("parataxis", "conj", "advcl", "ccomp")


def utterances(root: Phrase, generator: random.Random) -> Iterator[Phrase]:
    """The sentence without some of its modifiers, then each whole clause that was cut off."""
    waiting = [root]
    while waiting:
        root = waiting.pop()
        if _is_unspoken(root) or (not root.is_clause and generator.random() < 0.6):
            continue
        for phrase in list(root.top_down())[1:]:
            stacked = phrase.relation in ("compound", "flat") and phrase.tag in ("NOUN", "PROPN")
            unspoken = _is_unspoken(phrase) or phrase.relation in _NOT_SPOKEN
            if unspoken or (stacked and generator.random() < 0.6):
                phrase.detach()
        length = generator.choice(_LENGTHS)
        while len(words := list(root.top_down())) > length:
            weights = [
                _READINESS_TO_GO.get(word.relation, 0) * ("poss" not in word.label)
                for word in words[1:]
            ]
            if not any(weights):
                break
            (cut,) = generator.choices(words[1:], weights)
            cut.detach()
            if cut.relation in _CLAUSES and cut.is_clause and cut.find("nsubj", "obj"):
                for mark in cut.find("mark"):
                    mark.detach()
                waiting.append(cut)
        root.label = "root"
        yield root


def _is_unspoken(phrase: Phrase) -> bool:
    letters = any(map(str.isalpha, phrase.stem)) or phrase.stem.isdecimal()
    address = any(mark in phrase.stem for mark in "@/|=") or len(phrase.stem) > 24
    return phrase.tag in ("X", "SYM", "PUNCT") or address or not letters
