"""The cheapest head, label and tag of a word that fit each other.

A cost says how far a score falls short of the word's best: of its arc, of its label under that
head, and of its tag. So the tree that is found without UD's rules costs least.
"""

import math
from collections.abc import Generator, Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from cmtb_plugin.parsing.rules import EVERY, LABEL, Analysis, Domain, Traits, labels_fitting

FORBIDDEN = -1e9
"""The score of an arc against the user's. No tree makes up for it, yet float64 keeps the digits."""

Result = TypeVar("Result")
Asking = Generator[tuple[int, int], np.ndarray, Result]
"""Yields a word and a head, and is sent the costs of that arc's labels. It takes the network to
find those, and so a whole batch asks together."""
_Ranking = tuple[list[int], list[float]]
"""The choices, the cheapest first, and the cost of each by its number."""

_ANYTHING = EVERY, EVERY, EVERY


class Choice(NamedTuple):
    cost: float
    head: int
    label: int
    """-1 while the labels under this head have not been asked for. The cost may then still rise."""
    tag: int


class Costs:
    """Those of one sentence. Each array has a row for each word; `labels` under its first head."""

    def __init__(
        self,
        first: Analysis,
        arcs: np.ndarray,
        labels: np.ndarray,
        tags: np.ndarray,
        traits: Traits,
    ) -> None:
        self.first, self.traits, self._rules = first, traits, traits.rules
        self._arcs, self._labels, self._tags = arcs, labels, tags
        self._ranked_heads: dict[int, _Ranking] = {}
        self._ranked_labels: dict[tuple[int, int], _Ranking] = {}
        self._ranked_tags: dict[int, _Ranking] = {}
        self._excused: set[int] = set()

    def excuse_the_users(self, words: Iterable[int]) -> None:
        """Where what the user gave a word does not fit together, nothing else need fit it."""
        if self.traits.has_arcs:
            self._excused = {word for word in words if not self.best(word, self.domain(word))}

    def domain(self, word: int) -> Domain:
        return self.traits.domains.get(word, _ANYTHING)

    def tags_of(self, word: int) -> tuple[int, ...]:
        """By label."""
        return self.traits.tags_of.get(word, self._rules.tags_of)

    def of_first(self, word: int) -> float:
        return self._arcs.item(word - 1, self.first.heads[word])

    def wanted_heads(self) -> list[tuple[int, int]]:
        """The words that lack their best head in the first tree, each with that head."""
        best = enumerate(self._arcs.argmin(axis=1).tolist(), 1)
        return [(word, head) for word, head in best if head != self.first.heads[word]]

    def heads(self, word: int) -> list[int]:
        """The cheapest first."""
        return self._heads(word)[0]

    def ask(self, word: int, head: int) -> Asking[None]:
        if (word, head) not in self._ranked_labels:
            self._ranked_labels[word, head] = _ranked((yield word, head))

    def scored(self, word: int, domain: Domain) -> Asking[Choice | None]:
        """`best`, with its label."""
        while (choice := self.best(word, domain)) and choice.label < 0:
            yield from self.ask(word, choice.head)
        return choice

    def best(self, word: int, domain: Domain) -> Choice | None:
        (heads, labels, tags), is_excused = domain, word in self._excused
        tags_of, best, lowest = self.tags_of(word), None, math.inf
        if not is_excused:
            labels &= labels_fitting(tags, tags_of)
        if not (heads and labels and tags):
            return None
        ranked_heads, of_heads = self._heads(word)
        if heads > 0 and heads.bit_count() == 1:
            ranked_heads = [heads.bit_length() - 1]
        for head in ranked_heads:
            if (of_head := of_heads[head]) >= lowest or of_head > -FORBIDDEN / 2:
                break
            if head == word or not heads >> head & 1:
                continue
            fitting = labels if is_excused else labels & self._rules.labels_under(word, head)
            if not fitting:
                continue
            if not (ranking := self._labels_under(word, head)):
                return Choice(of_head, head, -1, -1)
            for label in ranking[0]:
                if (cost := of_head + ranking[1][label]) >= lowest:
                    break
                if fitting >> label & 1:
                    of_tag, tag = self._best_tag(
                        word, tags if is_excused else tags & tags_of[label]
                    )
                    if cost + of_tag < lowest:
                        lowest = cost + of_tag
                        best = Choice(lowest, head, label, tag)
        return best

    def _heads(self, word: int) -> _Ranking:
        if word not in self._ranked_heads:
            self._ranked_heads[word] = _ranked(self._arcs[word - 1])
        return self._ranked_heads[word]

    def _labels_under(self, word: int, head: int) -> _Ranking | None:
        if (word, head) in self._ranked_labels:
            return self._ranked_labels[word, head]
        # What a given label says of the heads is in the scores of the arcs.
        if (given := self.domain(word)[LABEL]) != EVERY:
            return [given.bit_length() - 1], [0.0] * given.bit_length()
        first = self.first.heads[word]
        # A mark tries many heads, and is a mark under any of them.
        if head != first and not (head and self._rules.punct >> self.first.labels[word] & 1):
            return None
        if (word, first) not in self._ranked_labels:
            self._ranked_labels[word, first] = _ranked(self._labels[word - 1])
        return self._ranked_labels[word, first]

    def _best_tag(self, word: int, tags: int) -> tuple[float, int]:
        if tags >> self.first.tags[word] & 1:
            return 0, self.first.tags[word]
        if word not in self._ranked_tags:
            self._ranked_tags[word] = _ranked(self._tags[word - 1])
        ranked, costs = self._ranked_tags[word]
        return next((costs[tag], tag) for tag in ranked if tags >> tag & 1)


def as_costs(scores: np.ndarray) -> np.ndarray:
    return scores.max(axis=1, keepdims=True) - scores


def _ranked(costs: np.ndarray) -> _Ranking:
    return costs.argsort(kind="stable").tolist(), costs.tolist()
