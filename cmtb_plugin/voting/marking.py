"""Which of the voted features the language itself marks.

A translation says that a noun is plural even where the language leaves that unsaid, and the base
sees a gender in any word. A feature that the language marks goes with a word's form: two
occurrences of one form agree on it far more often than two words do by chance.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.voting.training_set import Example

_LEAST_AGREEMENT = 0.5
"""Beyond chance."""
_LEAST_CONTRAST = 0.05
"""The chance that two words differ in a feature, below which it has one value only."""
_OF_THE_LEXEME = frozenset({"PronType", "NumType", "Poss", "Reflex", "Polarity"})
"""These need no contrast: every numeral may be a cardinal."""
_UNMARKED = frozenset({"Polarity=Pos", "Voice=Act", "Degree=Pos"})
"""Most treebanks leave these unsaid."""


def with_marked_features(examples: Sequence[Example]) -> list[Example]:
    values: defaultdict[tuple[str, str], defaultdict[str, Counter[str]]]
    values = defaultdict(lambda: defaultdict(Counter))
    for sentence, _, _ in examples:
        for word, tag, features in zip(
            sentence.words, sentence.tags, sentence.features, strict=True
        ):
            for feature in features.split("|") if features != BLANK else ():
                name, _, value = feature.partition("=")
                values[tag, name][lookup_form(word)][value] += 1
    marked = {
        key for key, own in values.items() if key[1] in _OF_THE_LEXEME or _goes_with_form(own)
    }

    def kept(tag: str, features: str) -> str:
        own = [f for f in features.split("|") if (tag, f.partition("=")[0]) in marked]
        return "|".join(feature for feature in own if feature not in _UNMARKED) or BLANK

    return [
        example._replace(sentence=replace(own, features=tuple(map(kept, own.tags, own.features))))
        for example in examples
        for own in [example.sentence]
    ]


def _goes_with_form(by_form: dict[str, Counter[str]]) -> bool:
    repeated = [counts for counts in by_form.values() if counts.total() > 1]
    if not repeated:
        return False
    total: Counter[str] = Counter()
    for counts in repeated:
        total.update(counts)
    chance = _alike(total)
    found = sum(counts.total() * _alike(counts) for counts in repeated) / total.total()
    return 1 - chance >= _LEAST_CONTRAST and (found - chance) / (1 - chance) >= _LEAST_AGREEMENT


def _alike(counts: Counter[str]) -> float:
    """The chance that two of these occurrences have the same value."""
    return sum(n * (n - 1) for n in counts.values()) / (counts.total() * (counts.total() - 1))
