"""A ballot: what one voter says of one sentence. Any of its votes may be absent."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.voting.training_set import Example

_WEAKEST_LINK = 0.05
_WEAKEST_VOTE = 0.01


class TagVote(NamedTuple):
    tag: str
    strength: float
    features: str | None = None
    """The FEATS that go with the tag. None says nothing, and _ says that there are none."""


class ArcVote(NamedTuple):
    head: int
    label: str
    """Or _, for a vote on the head alone."""
    strength: float


class Ballot(NamedTuple):
    """The strengths of a word's votes on tags add up to 1 at most, and so do those on arcs."""

    tags: Sequence[Sequence[TagVote]] = ()
    arcs: Sequence[Sequence[ArcVote]] = ()
    """Each has a list for each word, or is empty if the voter has no say in it."""
    weight: float = 1.0
    foreign: bool = False
    """Whether it rests on words of another language, whose case and gender are their own."""

    @classmethod
    def of(cls, example: Example, weight: float = 1.0) -> "Ballot":
        """A tree, perhaps partial, that votes as strongly as its words count."""
        sentence, (of_arcs, of_tags, of_features), _ = example
        tags = zip(sentence.tags, of_tags, sentence.features, of_features, strict=True)
        arcs = zip(sentence.heads, map(universal_label, sentence.labels), of_arcs, strict=True)
        return cls(
            [[TagVote(t, s, f if known else None)] * (t != BLANK) for t, s, f, known in tags],
            [[] if head is None else [ArcVote(head, label, s)] for head, label, s in arcs],
            weight,
        )

    def through(self, links: np.ndarray) -> "Ballot":
        """The votes on a translation, carried to the sentence (Agić et al. 2016).

        `links` is (the translation's words, the sentence's words). A vote is weakened by each
        link that it takes.
        """
        links = links / np.maximum(links.sum(axis=1, keepdims=True), 1)
        links = links / np.maximum(links.sum(axis=0, keepdims=True), 1)
        # By the numbers of words, so that the root goes to the root.
        linked: list[list[tuple[int, float]]] = [[(0, 1.0)], *([] for _ in links)]
        sources, targets = np.nonzero(links > _WEAKEST_LINK)
        found = zip(
            sources.tolist(), targets.tolist(), links[sources, targets].tolist(), strict=True
        )
        for source, target, link in found:
            linked[source + 1].append((target + 1, link))
        tags: list[list[TagVote]] = [[] for _ in range(links.shape[1])]
        arcs: list[list[ArcVote]] = [[] for _ in range(links.shape[1])]
        for source, places in enumerate(linked[1:]):
            for word, link in places:
                tags[word - 1] += [TagVote(t, s * link, f) for t, s, f in self.tags[source]]
                arcs[word - 1] += [
                    ArcVote(head, label, carried)
                    for old_head, label, strength in self.arcs[source]
                    for head, of_head in linked[old_head]
                    if head != word and (carried := strength * link * of_head) > _WEAKEST_VOTE
                ]
        return Ballot(tags, arcs, self.weight, foreign=True)

    def weighing(self, weight: float) -> "Ballot":
        return self._replace(weight=weight)


Ballots = list[list[Ballot]]
"""Those on each of some sentences."""
Voter = Callable[[Sequence[Sentence]], Ballots]


def joined(of_voters: Iterable[Ballots]) -> Ballots:
    """The ballots of several voters on the same sentences."""
    return [[b for own in row for b in own] for row in zip(*of_voters, strict=True)]


def agreement(examples: Sequence[Example], ballots: Sequence[Ballot]) -> float:
    """The share of the examples' weighted arcs that are also the ballots' first choice."""
    found = total = 0.0
    for (sentence, weights, _), ballot in zip(examples, ballots, strict=True):
        arcs = zip(sentence.heads, sentence.labels, weights.arcs, ballot.arcs, strict=True)
        for head, label, weight, votes in arcs:
            if head is not None:
                total += weight
                found += weight * (first_choice(votes)[:2] == (head, universal_label(label)))
    return found / total if total else 0.0


def first_choice(votes: Sequence[ArcVote]) -> ArcVote:
    return max(votes, key=lambda vote: vote.strength, default=ArcVote(-1, BLANK, 0.0))
