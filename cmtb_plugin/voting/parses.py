"""What building a training set asks of a trained parser."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cmtb_plugin.corpus.sentence import Sentence, Tree


class Parse(NamedTuple):
    tree: Tree
    confidence: Sequence[float]
    """The probability of each word's head."""

    @classmethod
    def sure(cls, tree: Tree) -> "Parse":
        return cls(tree, [1.0] * len(tree))


class Reader(Protocol):
    def __call__(
        self, sentences: Sequence[Sentence], language: str, glossary: Mapping[str, str] | None = ...
    ) -> list[Parse]:
        """Tags that the sentences have are kept. With a glossary, it reads glosses alone."""
