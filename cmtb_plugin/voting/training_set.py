"""What a parser is trained on, as a plain value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.lexicon.tables import Lexicon

WEIGHT = "Weight"


class Example(NamedTuple):
    """A tree, perhaps partial."""

    sentence: Sentence
    weights: tuple[float, ...] | None = None
    """How much each word counts in the loss. None gives every word 1."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Extras:
    """What was built along with the trees, and is stored in the model."""

    lexicon: Lexicon | None = None
    glossary: dict[str, str] | None = None
    card: dict[str, Any] = field(default_factory=dict)
    """Fields of the model's `Card`."""
    labels: frozenset[str] | None = None
    """Those of the user's own trees. The model then writes no other subtype."""


@dataclass(frozen=True)
class TrainingSet:
    examples: list[Example]
    extras: Extras = field(default_factory=Extras)

    @classmethod
    def of(cls, sentences: Iterable[Sentence], **extras: Any) -> "TrainingSet":
        return cls(list(map(Example, sentences)), Extras(**extras))

    def sentences(self) -> Iterator[Sentence]:
        """To be written as CoNLL-U, with each word's weight in MISC."""
        for sentence, weights in self.examples:
            yield sentence.with_misc(WEIGHT, [f"{w:.2f}" for w in weights]) if weights else sentence
