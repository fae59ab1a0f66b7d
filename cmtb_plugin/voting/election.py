"""One partial tree from several parses of a sentence's translations (Agić et al. 2016).

Every parse votes for arcs, labels and tags through its links. A vote is as strong as the parser's
confidence times the probabilities of the links that carry it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.voting.parses import Parse
from cmtb_plugin.voting.training_set import Example

_WEAKEST_ARC = 0.1
"""As a share of all that could have voted for it."""
_WEAKEST_LINK = 0.05
_WEIGHT_OF_TYPE = 0.5
"""Of a word's tags elsewhere in the text, against 1 for unanimous votes on this occurrence."""

TagsByType = Mapping[str, Counter[str]]


class Ballot(NamedTuple):
    parse: Parse
    links: np.ndarray
    """(the parse's words, target words)"""
    weight: float = 1.0

    @classmethod
    def through(cls, alignment: Alignment, parse: Parse, weight: float = 1.0) -> "Ballot":
        links = alignment.mean
        links = links / np.maximum(links.sum(axis=1, keepdims=True), 1)
        links = links / np.maximum(links.sum(axis=0, keepdims=True), 1)
        return cls(parse, links, weight)

    @classmethod
    def direct(cls, parse: Parse, weight: float) -> "Ballot":
        """A parse of the target sentence itself."""
        return cls(parse, np.eye(len(parse.tree), dtype=np.float32), weight)

    @property
    def to_heads(self) -> np.ndarray:
        """(the parse's words, 1 + target words): where each word's head has gone."""
        with_root = np.pad(self.links, ((1, 0), (1, 0)))
        with_root[0, 0] = 1
        confidence = np.array(self.parse.confidence, np.float32)
        return self.weight * confidence[:, None] * with_root[list(self.parse.tree.heads)]


def tag_votes(ballots: Sequence[Ballot]) -> list[Counter[str]]:
    """For each target word. Unanimous votes through sure links add up to 1."""
    votes: list[Counter[str]] = [Counter() for _ in range(ballots[0].links.shape[1])]
    total = sum(ballot.weight for ballot in ballots)
    for ballot in ballots:
        for source, target, strength in _strong(ballot.links):
            votes[target].update({ballot.parse.tree.tags[source]: strength * ballot.weight / total})
    return votes


def tags_by_type(text: Iterable[tuple[Words, list[Counter[str]]]]) -> TagsByType:
    """The share of each tag among all votes for a word (Täckström et al. 2013)."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for words, votes in text:
        for word, own in zip(words, votes, strict=True):
            totals[lookup_form(word)].update(own)
    return {
        form: Counter({tag: vote / (votes.total() + 1) for tag, vote in votes.items()})
        for form, votes in totals.items()
    }


def elect_tags(words: Words, votes: list[Counter[str]], by_type: TagsByType) -> Words:
    def best(word: str, own: Counter[str]) -> str:
        usual = by_type.get(lookup_form(word), Counter())
        scores = {tag: own[tag] + _WEIGHT_OF_TYPE * usual[tag] for tag in sorted({*own, *usual})}
        return max(scores, key=scores.__getitem__, default=BLANK)

    return tuple(map(best, words, votes))


def elect_arcs(sentence: Sentence, ballots: Sequence[Ballot]) -> Example:
    """A word's weight is the share of the vote that its head got. With too little, it gets none."""
    to_heads = [ballot.to_heads for ballot in ballots]
    arcs = sum(ballot.links.T @ own for ballot, own in zip(ballots, to_heads, strict=True))
    arcs = np.asarray(arcs) / sum(ballot.weight for ballot in ballots)
    heads = _strongest_forest(arcs)
    labels: list[Counter[str]] = [Counter() for _ in heads]
    for ballot, own in zip(ballots, to_heads, strict=True):
        for source, target, strength in _strong(ballot.links):
            if (head := heads[target]) is not None and own[source, head] > 0.01:
                label = universal_label(ballot.parse.tree.labels[source])
                labels[target][label] += strength * own[source, head]
    weights = [_WEAKEST_ARC if h is None else float(arcs[n, h]) for n, h in enumerate(heads)]
    elected = tuple(max(votes, key=votes.__getitem__, default=BLANK) for votes in labels)
    return Example(replace(sentence, heads=tuple(heads), labels=elected), tuple(weights))


def _strong(links: np.ndarray) -> Iterable[tuple[int, int, float]]:
    sources, targets = np.nonzero(links > _WEAKEST_LINK)
    return zip(sources.tolist(), targets.tolist(), links[sources, targets].tolist(), strict=True)


def _strongest_forest(arcs: np.ndarray) -> list[int | None]:
    """Arcs from the strongest down, but for those that would make a cycle or a second root."""
    heads: list[int | None] = [None] * len(arcs)

    def is_above(word: int, number: int | None) -> bool:
        while number and number != word + 1:
            number = heads[number - 1]
        return number == word + 1

    words, candidates = np.nonzero(arcs >= _WEAKEST_ARC)
    order = np.argsort(-arcs[words, candidates], kind="stable")
    for word, head in zip(words[order].tolist(), candidates[order].tolist(), strict=True):
        if heads[word] is None and not (is_above(word, head) if head else 0 in heads):
            heads[word] = head
    return heads
