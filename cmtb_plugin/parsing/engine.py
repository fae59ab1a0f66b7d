"""What a trained network gives, whether PyTorch or an inference engine runs it."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.card import Card

IMPOSSIBLE = -1e4
NO_TAG, FIRST_TAG = 1, 2
"""A network numbers tags after the padding and after the mark of a word that has none."""


@dataclass(frozen=True)
class Inventory:
    """What a network chooses from, in the order of its scores."""

    tags: list[str]
    features: list[str]
    """Such as Case=Nom."""
    labels: list[str]
    root_labels: list[str]
    inner_labels: list[str]
    """The labels that training saw at the root, and below it."""
    has_tagger: bool = True
    reads_tags: bool = True

    def given_tags(self, batch: Batch) -> np.ndarray:
        """(sentences, words). A tag that training has not seen counts as none."""
        ids = {tag: number for number, tag in enumerate(self.tags, FIRST_TAG)}
        given = batch.padded(map(ids.get, batch.column("tags"), itertools.repeat(NO_TAG)))
        if self.reads_tags and not self.has_tagger and (given == NO_TAG).any():
            sentence, word = np.argwhere(given == NO_TAG)[0].tolist()
            raise CmtbError(
                f"{batch.sentences[sentence].where_is(word)}: the tag is missing or unknown, "
                "and this model has no tagger."
            )
        return given


class LabelScorer(Protocol):
    def __call__(self, heads: np.ndarray, words: np.ndarray | None = None) -> np.ndarray:
        """(arcs, labels). `words` are places among all words of the batch; by default, each."""


def arc_ends(
    is_word: np.ndarray, heads: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An index into (sentences, 1 + words) that gives (arcs, 2): each head, then its dependent.

    So an arc becomes a sentence of one word, with its head in the root's place.
    """
    sentences, places = is_word.nonzero()
    return sentences[words, None], np.stack([heads, places[words] + 1], axis=1)


class Scores(NamedTuple):
    arcs: np.ndarray
    """(sentences, words, 1 + words): each word's heads, the root first."""
    labels: LabelScorer
    tags: np.ndarray | None
    features: np.ndarray | None
    """(all words, choices). A feature that scores above 0 is more likely than not."""


class Engine(Protocol):
    @property
    def language(self) -> str: ...

    @property
    def inventory(self) -> Inventory: ...

    @property
    def card(self) -> Card: ...

    def score(self, batch: Batch) -> Scores: ...
