"""From the best tree of a sentence to the best one that breaks none of UD's rules.

The search is best-first, over conflicts (as in Sharon et al. 2015). Each word takes its best head,
label and tag among those that are left to it. A conflict names a few choices that cannot all stand,
and each branch takes one of them away. That is exact, but its work grows exponentially with the
number of faults. So many faults are mended one by one, and each word then tries to do better.

The score of a word is that of its arc, its label under that head and its tag, each less the best
one's. So the tree that is found without the rules scores highest, and stays if it is valid.
"""

import heapq
import itertools
import math
from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from cmtb_plugin.parsing.rules import (
    EVERY,
    Analysis,
    Conflict,
    Domain,
    Traits,
    family_conflicts,
    labels_fitting,
    punctuation_conflicts,
    tree_conflicts,
)

FORBIDDEN = -1e9
"""The score of an arc against the user's. No tree makes up for it, yet float64 keeps the digits."""

_FAULTS_TOGETHER = 4
_STEPS, _STEPS_TO_IMPROVE = 60, 15
"""The trees that one search may look at."""
_ANY_GAIN = -1e-6

Result = TypeVar("Result")
Asking = Generator[tuple[int, int], np.ndarray, Result]
"""Yields a word and a head, and is sent the scores of that arc's labels. Those are costly, and so
a whole batch asks for them together."""
_Ranking = list[tuple[float, int]]


class Faults(NamedTuple):
    """Where rules are broken: at words alone, between words and their dependents, at marks."""

    words: frozenset[int] = frozenset()
    families: frozenset[int] = frozenset()
    marks: frozenset[int] = frozenset()

    def each(self) -> list["Faults"]:
        return [
            Faults(**{kind: frozenset([word])})
            for kind, words in zip(self._fields, self, strict=True)
            for word in sorted(words)
        ]


class _Choice(NamedTuple):
    cost: float
    head: int
    label: int
    """-1 while the labels under this head are not scored. The cost may then still rise."""
    tag: int


class Search:
    """`arcs`, `labels` and `tags` have a row of scores for each word; `labels` under its head."""

    def __init__(
        self,
        tree: Analysis,
        arcs: np.ndarray,
        labels: np.ndarray,
        tags: np.ndarray,
        traits: Traits,
    ) -> None:
        self.tree, self._first_heads = tree, tree.heads
        self._arcs, self._labels, self._tags = arcs, labels, tags
        self._traits, self._rules = traits, traits.rules
        self._ranked_heads: dict[int, _Ranking] = {}
        self._ranked_labels: dict[tuple[int, int], _Ranking] = {}
        self._ranked_tags: dict[int, _Ranking] = {}
        self._costs: dict[int, float] = {}
        self._changed: set[int] = set()
        self._excused: set[int] = set()
        """Words where the user's own choices do not fit each other."""

    def mend(self, faults: Faults) -> Asking[None]:
        """Afterwards `tree` is valid, as far as what the user gave allows."""
        for word in faults.words:
            if self._best(word, self._domain(word)) is None:
                self._excused.add(word)
        waiting = faults.each()
        if len(waiting) <= _FAULTS_TOGETHER and (yield from self._repair(faults, Faults())):
            # Words that gave way to avoid a cycle had no say, and may do better now.
            best = self._arcs.argmax(axis=1).tolist() if self._changed else []
            gave_way = {
                word for word, head in enumerate(best, 1) if head != self._first_heads[word]
            }
            if gave_way:
                again = Faults(words=frozenset(gave_way | self._changed))
                yield from self._repair(again, Faults(), limit=_ANY_GAIN)
            return
        left = faults
        for fault in waiting:
            others = Faults(*map(frozenset.difference, left, fault))
            if (yield from self._repair(fault, others)):
                left = others
        if any(left.marks | left.families | left.words) and (yield from self._start_afresh()):
            left = Faults()
        yield from self._improve(sorted(self._changed, key=self._cost, reverse=True), left)

    def _improve(self, words: Iterable[int], left: Faults) -> Asking[None]:
        """Each word takes its best choice, if the others can give way for less than it gains."""
        for word in words:
            if self._cost(word) > 0:
                fault = Faults(words=frozenset([word]))
                yield from self._repair(fault, left, limit=_ANY_GAIN, steps=_STEPS_TO_IMPROVE)

    def _start_afresh(self) -> Asking[bool]:
        """A tree that is always valid: each mark hangs on a neighbour, and each word is a `dep`."""
        heads, _, tags = self.tree
        words, root, rules = range(1, len(heads)), heads.index(0), self._rules
        plain = rules.labels("dep punct root")
        dep = rules.label_names.index("dep")
        marks = {x for x in words if not self._tags_of(x)[dep] >> tags[x] & 1} - {root}
        start = {}
        for word in words:
            head = heads[word]
            while head in marks:
                head = heads[head]
            if word in marks:
                head = word + (1 if word < root else -1)
            domain = self._domain(word)
            is_free = domain[1] == EVERY
            narrow = (1 << head, plain, 1 << tags[word]) if is_free else (1 << head, *domain[1:])
            if choice := (yield from self._scored(word, narrow)) or (
                yield from self._scored(word, (1 << heads[word], *narrow[1:]))
            ):
                start[word] = choice
        everywhere = Faults(families=frozenset(words), marks=frozenset(words))
        return (yield from self._repair(everywhere, Faults(), start))

    def _repair(
        self,
        faults: Faults,
        left: Faults,
        start: Mapping[int, _Choice] | None = None,
        limit: float = math.inf,
        steps: int = 0,
    ) -> Asking[bool]:
        """Makes the cheapest change that mends `faults` and adds none to those that are `left`."""
        changes, steps = dict(start or {}), steps or _STEPS
        for word in faults.words:
            if choice := (yield from self._scored(word, self._domain(word))):
                changes[word] = choice
        order = itertools.count()
        cost = sum(choice.cost - self._cost(word) for word, choice in changes.items())
        # Each entry ends with the word that changed last.
        heap: list[tuple[float, int, dict[int, _Choice], dict[int, Domain], int]]
        heap = [(cost, next(order), changes, {}, 0)]
        while heap and steps and heap[0][0] < limit:
            cost, _, changes, domains, word = heapq.heappop(heap)
            if word and (hoped := changes[word]).label < 0:
                self._ranked_labels[word, hoped.head] = _ranked((yield word, hoped.head))
                if choice := self._best(word, domains[word]):
                    cost += choice.cost - hoped.cost
                    heapq.heappush(
                        heap, (cost, next(order), changes | {word: choice}, domains, word)
                    )
                continue
            steps -= 1
            tree = Analysis(*map(list.copy, self.tree))
            for word, choice in changes.items():
                _, tree.heads[word], tree.labels[word], tree.tags[word] = choice
            conflicts = itertools.filterfalse(
                self._is_the_users, self._conflicts(tree, changes, faults, left)
            )
            if (conflict := next(conflicts, None)) is None:
                self.tree = tree
                self._changed.update(changes)
                self._costs.update((word, choice.cost) for word, choice in changes.items())
                return True
            for word, part, choices in conflict:
                domain = domains.get(word) or self._domain(word)
                without = _narrowed(domain, part, ~choices)
                if choice := self._best(word, without):
                    more = choice.cost - (
                        changes[word].cost if word in changes else self._cost(word)
                    )
                    branch = changes | {word: choice}, domains | {word: without}, word
                    heapq.heappush(heap, (cost + more, next(order), *branch))
                # Later branches keep this choice, so that no tree is reached twice.
                domains = domains | {word: _narrowed(domain, part, choices)}
        return False

    def _conflicts(
        self, tree: Analysis, changed: Iterable[int], faults: Faults, left: Faults
    ) -> Iterator[Conflict]:
        heads, old = tree.heads, self.tree.heads
        moved = [word for word in changed if heads[word] != old[word]]
        if moved:
            yield from tree_conflicts(heads, moved)
        near = {x for word in changed for x in (word, heads[word], old[word]) if x}
        for head in faults.families | near - left.families:
            yield from family_conflicts(tree, head, self._traits)
        punct = self._rules.punct
        for mark in range(1, len(heads)) if moved else {*changed, *faults.marks}:
            if punct >> tree.labels[mark] & 1 and mark not in left.marks:
                yield from punctuation_conflicts(tree, mark, self._rules)

    def _is_the_users(self, conflict: Conflict) -> bool:
        """Whether nothing that the model chose has a part in it."""
        return self._traits.has_arcs and not any(
            self._best(word, _narrowed(self._domain(word), part, ~choices))
            for word, part, choices in conflict
        )

    def _scored(self, word: int, domain: Domain) -> Asking[_Choice | None]:
        while (choice := self._best(word, domain)) and choice.label < 0:
            self._ranked_labels[word, choice.head] = _ranked((yield word, choice.head))
        return choice

    def _best(self, word: int, domain: Domain) -> _Choice | None:
        """The cheapest head, label and tag that fit each other."""
        (heads, labels, tags), is_excused = domain, word in self._excused
        tags_of, best, lowest = self._tags_of(word), None, math.inf
        if not is_excused:
            labels &= labels_fitting(tags, tags_of)
        for of_head, head in self._heads(word) if labels and tags else ():
            if of_head >= lowest:
                break
            if not heads >> head & 1:
                continue
            fitting = labels if is_excused else labels & self._rules.labels_under(word, head)
            if not fitting:
                continue
            ranked = self._labels_under(word, head)
            if ranked is None:
                return _Choice(of_head, head, -1, -1)
            for of_label, label in ranked:
                if of_head + of_label >= lowest:
                    break
                if fitting >> label & 1 and (left := tags if is_excused else tags & tags_of[label]):
                    of_tag, tag = self._best_tag(word, left)
                    if (cost := of_head + of_label + of_tag) < lowest:
                        best, lowest = _Choice(cost, head, label, tag), cost
        return best

    def _domain(self, word: int) -> Domain:
        return self._traits.domains.get(word, (EVERY, EVERY, EVERY))

    def _cost(self, word: int) -> float:
        if word not in self._costs:
            head = self.tree.heads[word]
            self._costs[word] = next(cost for cost, own in self._heads(word) if own == head)
        return self._costs[word]

    def _tags_of(self, word: int) -> tuple[int, ...]:
        return self._traits.tags_of.get(word, self._rules.tags_of)

    def _heads(self, word: int) -> _Ranking:
        if word not in self._ranked_heads:
            ranked = _ranked(self._arcs[word - 1])
            self._ranked_heads[word] = [x for x in ranked if x[1] != word and x[0] < -FORBIDDEN / 2]
        return self._ranked_heads[word]

    def _labels_under(self, word: int, head: int) -> _Ranking | None:
        if (word, head) not in self._ranked_labels:
            # What a given label says of the heads is in the scores of the arcs.
            if (given := self._domain(word)[1]) != EVERY:
                return [(0.0, given.bit_length() - 1)]
            if head != self._first_heads[word]:
                return None
            self._ranked_labels[word, head] = _ranked(self._labels[word - 1])
        return self._ranked_labels[word, head]

    def _best_tag(self, word: int, tags: int) -> tuple[float, int]:
        if word not in self._ranked_tags:
            self._ranked_tags[word] = _ranked(self._tags[word - 1])
        return next(item for item in self._ranked_tags[word] if tags >> item[1] & 1)


def _ranked(scores: np.ndarray) -> _Ranking:
    """Each choice with its cost, the cheapest first."""
    order = (-scores).argsort(kind="stable")
    return list(zip((scores[order[0]] - scores[order]).tolist(), order.tolist(), strict=True))


def _narrowed(domain: Domain, part: int, choices: int) -> Domain:
    narrowed = list(domain)
    narrowed[part] &= choices
    return narrowed[0], narrowed[1], narrowed[2]
