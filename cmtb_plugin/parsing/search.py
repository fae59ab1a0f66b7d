"""From the best tree of a sentence to the best one that breaks none of UD's rules.

The search is best-first, over conflicts (as in Sharon et al. 2015). Each word takes its cheapest
head, label and tag among those that are left to it. A conflict names a few choices that cannot all
stand, and each branch takes one of them away. That is exact, but its work grows exponentially with
the number of faults, so those of a longer sentence are mended one by one.
"""

import functools
import heapq
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cmtb_plugin.parsing.costs import Asking, Choice, Costs
from cmtb_plugin.parsing.rules import (
    EVERY,
    HEAD,
    LABEL,
    TAG,
    Analysis,
    Conflict,
    Domain,
    family_conflicts,
    path_up,
    punctuation_conflicts,
    tree_conflicts,
)

_WORDS_TOGETHER, _FAULTS_TOGETHER = 12, 3
"""Beyond these, one search for all faults takes longer and parses no better."""
_WORDS_SEARCHED, _FEWEST_TREES = 240, 6
"""An exact search gives up after trees of so many words in all."""
_GREEDY_TREES = 200
_ANY_GAIN = -1e-6

_NONE: frozenset[int] = frozenset()


class Faults(NamedTuple):
    """Where rules are broken: at words alone, between words and their dependents, at marks."""

    words: frozenset[int] = _NONE
    families: frozenset[int] = _NONE
    marks: frozenset[int] = _NONE

    def each(self) -> Iterator["Faults"]:
        yield from (Faults(words=frozenset([word])) for word in sorted(self.words))
        yield from (Faults(families=frozenset([word])) for word in sorted(self.families))
        yield from (Faults(marks=frozenset([word])) for word in sorted(self.marks))


class Search:
    def __init__(self, costs: Costs) -> None:
        self.tree, self._costs, self._rules = costs.first, costs, costs.traits.rules
        self._changes: dict[int, Choice] = {}

    def mend(self, faults: Faults) -> Asking[None]:
        """Afterwards `tree` is valid, as far as what the user gave allows."""
        self._costs.excuse_the_users(faults.words)
        size, count = len(self.tree.heads) - 1, sum(map(len, faults))
        is_small = size <= _WORDS_TOGETHER and count <= _FAULTS_TOGETHER
        if is_small and (yield from self._repair(faults, Faults())):
            if rivals := self._rivals():
                again = Faults(frozenset([*rivals, *self._changes]))
                yield from self._repair(again, Faults(), limit=_ANY_GAIN)
            return
        # The marks come last, so that they give way to the words.
        every_word = frozenset(range(1, size + 1))
        left = Faults(faults.words, faults.families, every_word)
        left = yield from self._mend_each(left, Faults(faults.words, faults.families))
        has_moved = self.tree.heads != self._costs.first.heads
        marks = {*faults.marks, *self._changes, *(self._first_marks if has_moved else ())}
        crossing = frozenset(x for x in marks if self._crosses(self.tree, x))
        left = yield from self._mend_each(
            Faults(left.words, left.families, crossing), Faults(marks=crossing)
        )
        if any(left) and (yield from self._start_afresh()):
            for word in sorted(self._changes, key=self._cost, reverse=True):
                yield from self._repair(Faults(frozenset([word])), Faults(), limit=_ANY_GAIN)

    def _rivals(self) -> list[int]:
        """The words that gave up their best head, to be the root or to avoid a cycle through a
        word that has now changed."""
        heads = self._costs.first.heads
        return [
            word
            for word, wanted in (self._costs.wanted_heads() if self._changes else ())
            if not heads[word]
            or self._changes.keys() & {word, *path_up(heads, wanted or heads.index(0), [word])}
        ]

    def _mend_each(self, left: Faults, chosen: Faults) -> Asking[Faults]:
        for fault in chosen.each():
            others = Faults(*map(frozenset.difference, left, fault))
            if (yield from self._mend_one(fault, others)):
                left = others
        return left

    def _mend_one(self, fault: Faults, left: Faults) -> Asking[bool]:
        if not fault.marks and (yield from self._repair(fault, left)):
            return True
        start = {}
        # Among crossing arcs a mark has many bad heads, which need no search to rule out.
        for mark in fault.marks:
            domain = _narrowed(self._costs.domain(mark), HEAD, self._safe_head(mark))
            if choice := (yield from self._costs.scored(mark, domain)):
                start[mark] = choice
        return (yield from self._repair(fault, left, start=start, greedy=True))

    def _safe_head(self, mark: int) -> int:
        """The best under which it crosses nothing, as a set."""
        tree = Analysis(self.tree.heads.copy(), *self.tree[1:])
        for head in self._costs.heads(mark):
            if head and not path_up(self.tree.heads, head, [mark])[-1]:
                tree.heads[mark] = head
                if not self._crosses(tree, mark):
                    return 1 << head
        return 0

    def _crosses(self, tree: Analysis, mark: int) -> bool:
        return any(punctuation_conflicts(tree, mark, self._rules))

    def _start_afresh(self) -> Asking[bool]:
        """A tree that is always valid: each mark hangs on a neighbour, and each word is a `dep`."""
        (heads, _, tags), costs, rules = self.tree, self._costs, self._rules
        words, root, dep = range(1, len(heads)), heads.index(0), rules.label_names.index("dep")
        marks = {word for word in words if not costs.tags_of(word)[dep] >> tags[word] & 1} - {root}
        content, start = {*words} - marks, {}
        for word in words:
            beside = word + (1 if word < root else -1)
            head = beside if word in marks else path_up(heads, heads[word], content)[-1]
            domain = costs.domain(word)
            if domain[LABEL] == EVERY:
                domain = EVERY, rules.labels("dep punct root"), 1 << tags[word]
            for own in (head, heads[word]):
                if choice := (yield from costs.scored(word, _narrowed(domain, HEAD, 1 << own))):
                    start[word] = choice
                    break
        everywhere = Faults(families=frozenset(words), marks=frozenset(words))
        return (yield from self._repair(everywhere, Faults(), start=start, greedy=True))

    def _repair(
        self,
        faults: Faults,
        left: Faults,
        limit: float = math.inf,
        start: Mapping[int, Choice] | None = None,
        greedy: bool = False,
    ) -> Asking[bool]:
        """Makes the cheapest change that mends `faults` and adds none to those that are `left`.

        A greedy search takes the cheapest way out of each conflict, and turns back only if stuck.
        """
        costs, changes, order = self._costs, dict(start or {}), itertools.count()
        steps = max(_WORDS_SEARCHED // len(self.tree.heads), _FEWEST_TREES)
        steps = _GREEDY_TREES if greedy else steps
        for word in faults.words:
            if choice := (yield from costs.scored(word, costs.domain(word))):
                changes[word] = choice
        cost = sum(choice.cost - self._cost(word) for word, choice in changes.items())
        # Each entry ends with the word that changed last.
        heap: list[tuple[int, float, int, dict[int, Choice], dict[int, Domain], int]]
        heap = [(0, cost, next(order), changes, {}, 0)]

        def branch(word: int, domain: Domain) -> None:
            if choice := costs.best(word, domain):
                more = choice.cost - (changes[word].cost if word in changes else self._cost(word))
                state = changes | {word: choice}, domains | {word: domain}, word
                heapq.heappush(heap, (rank, cost + more, next(order), *state))

        while heap and steps and heap[0][1] < limit:
            rank, cost, _, changes, domains, word = heapq.heappop(heap)
            if word and changes[word].label < 0:
                yield from costs.ask(word, changes[word].head)
                branch(word, domains[word])
                continue
            steps, rank = steps - 1, rank - greedy
            tree = Analysis(*map(list.copy, self.tree))
            for word, choice in changes.items():
                _, tree.heads[word], tree.labels[word], tree.tags[word] = choice
            conflicts = self._conflicts(tree, changes, faults, left)
            if costs.traits.has_arcs:
                conflicts = filter(self._is_the_models, conflicts)
            if (conflict := next(conflicts, None)) is None:
                self.tree = tree
                self._changes |= changes
                return True
            for word, part, choices in conflict:
                domain = domains.get(word) or costs.domain(word)
                branch(word, _narrowed(domain, part, ~choices))
                # Later branches keep this choice, so that no tree is reached twice.
                domains = domains | {word: _narrowed(domain, part, choices)}
        return False

    def _conflicts(
        self, tree: Analysis, changed: dict[int, Choice], faults: Faults, left: Faults
    ) -> Iterator[Conflict]:
        heads, old = tree.heads, self.tree.heads
        # The latest changes come first, as the likeliest to have a conflict.
        moved = [word for word in reversed(changed) if heads[word] != old[word]]
        yield from tree_conflicts(heads, moved)
        near = (x for word in reversed(changed) for x in (heads[word], word, old[word]) if x)
        seen = {*left.families}
        for head in itertools.chain(faults.families, near):
            if head not in seen:
                seen.add(head)
                yield from family_conflicts(tree, head, self._costs.traits)
        if len(left.marks) == len(heads) - 1:
            return
        others = {*self._changes, *self._first_marks} - left.marks if moved else set()
        if not any(word in heads or word in old for word in moved):
            # The arc of a leaf matters only to a mark's arc that passes over one of its ends.
            ends = [*moved, *map(heads.__getitem__, moved)]
            others = {x for x in others for end in ends if (end - x) * (heads[x] - end) > 0}
        for mark in faults.marks | others | {*changed} - left.marks:
            yield from punctuation_conflicts(tree, mark, self._rules)

    @functools.cached_property
    def _first_marks(self) -> list[int]:
        labels, punct = self._costs.first.labels, self._rules.punct
        return [word for word in range(1, len(labels)) if punct >> labels[word] & 1]

    def _is_the_models(self, conflict: Conflict) -> bool:
        """Whether anything but the user's own choices has a part in it."""
        return any(
            self._costs.best(word, _narrowed(self._costs.domain(word), part, ~choices))
            for word, part, choices in conflict
        )

    def _cost(self, word: int) -> float:
        return self._changes[word].cost if word in self._changes else self._costs.of_first(word)


def _narrowed(domain: Domain, part: int, choices: int) -> Domain:
    heads, labels, tags = domain
    if part == TAG:
        return heads, labels, tags & choices
    return (heads & choices, labels, tags) if part == HEAD else (heads, labels & choices, tags)
