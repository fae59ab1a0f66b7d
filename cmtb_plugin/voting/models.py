"""What voting asks of trained parsers, and how a network's scores become ballots."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.batching import batches
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.parsing.engine import Engine, Scores
from cmtb_plugin.parsing.features import likely_features
from cmtb_plugin.parsing.labels import Labels
from cmtb_plugin.progress import progress
from cmtb_plugin.voting.ballots import ArcVote, Ballot, TagVote
from cmtb_plugin.voting.training_set import Example

_CHOICES = 2
"""Of tags, of heads, and of labels under each head, that get a vote."""
_WEAKEST_VOTE = 0.03


class QuickModel(Protocol):
    """A copy of the base's upper layers, which learns in a minute and is then thrown away."""

    def learn(
        self,
        examples: Sequence[Example],
        *,
        steps: int,
        batch_words: int,
        rate: float,
        kept: float = 0.0,
    ) -> None:
        """The old weights keep the share `kept` of the new ones."""

    def vote(self, sentences: Sequence[Sentence]) -> list[Ballot]: ...

    def copy(self) -> "QuickModel": ...


class Base(Protocol):
    def vote(self, sentences: Sequence[Sentence], language: str, view: View = ...) -> list[Ballot]:
        """Tags that the sentences have guide its votes on arcs."""

    def quick_model(
        self, name: str, language: str, view: View, spelling: np.ndarray | None, encoder: bool
    ) -> QuickModel:
        """Without `encoder`, it reads only the spelling of words and the labels of glosses."""


def ballots_of(
    engine: Engine, sentences: Sequence[Sentence], language: str, name: str | None = None
) -> list[Ballot]:
    """The strength of each vote is its probability. A voter with a name shows its progress."""
    found: dict[int, Ballot] = {}
    with progress(
        None, f"voting ({name})", "sentences", total=len(sentences), disable=not name, leave=False
    ) as bar:
        for places, batch in batches(sentences, language):
            scores = engine.score(batch)
            tags, arcs = _tag_votes(engine, batch, scores), _arc_votes(engine, batch, scores)
            ends = batch.lengths.cumsum().tolist()
            for place, start, end in zip(places, [0, *ends], ends, strict=False):
                found[place] = Ballot(tags[start:end], arcs[start:end])
            bar.update(len(places))
    return [found[place] for place in range(len(sentences))]


def _tag_votes(engine: Engine, batch: Batch, scores: Scores) -> list[list[TagVote]]:
    if scores.tags is None:
        return [[TagVote(tag, 1.0)] * (tag != BLANK) for tag in batch.column("tags")]
    names = engine.inventory.tags
    choices, probabilities = (own.tolist() for own in _likeliest(scores.tags))
    features: Sequence[str | None] = [None] * len(choices)
    if scores.features is not None:
        features = likely_features(engine, scores.features, [names[own[0]] for own in choices])
    return [
        # The features are those of the word as its likeliest tag.
        [
            TagVote(names[tag], p, own if tag == tags[0] else None)
            for tag, p in zip(tags, strengths, strict=True)
            if p > _WEAKEST_VOTE
        ]
        for tags, strengths, own in zip(choices, probabilities, features, strict=False)
    ]


def _arc_votes(engine: Engine, batch: Batch, scores: Scores) -> list[list[ArcVote]]:
    labels = Labels(engine)
    names = list(map(universal_label, labels.names))
    votes: list[list[ArcVote]] = [[] for _ in range(batch.lengths.sum())]
    for heads, of_heads in zip(*(x.T for x in _likeliest(scores.arcs[batch.is_word])), strict=True):
        choices, of_labels = _likeliest(labels.scores(scores, np.ascontiguousarray(heads)))
        strengths = of_heads[:, None] * of_labels / of_labels.sum(axis=1, keepdims=True)
        words, ranks = np.nonzero(strengths > _WEAKEST_VOTE)
        columns = words, heads[words], choices[words, ranks], strengths[words, ranks]
        for word, head, label, strength in zip(*(own.tolist() for own in columns), strict=True):
            votes[word].append(ArcVote(head, names[label], strength))
    return votes


def _likeliest(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best choices in each row, and their probabilities: both (rows, choices)."""
    odds = np.exp(scores.astype(np.float64) - scores.max(axis=1, keepdims=True))
    choices = (-odds).argsort(axis=1, kind="stable")[:, :_CHOICES]
    best = np.take_along_axis(odds, choices, axis=1) / odds.sum(axis=1, keepdims=True)
    return choices, best.round(3)
