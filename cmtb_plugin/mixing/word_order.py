"""Source trees in the word order that projected arcs show, after Rasooli and Collins (2019)."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence

from cmtb_plugin.corpus.sentence import Sentence, Tree, universal_label

_NEVER_MOVED = {"root", "punct", "conj", "flat", "fixed", "appos", "goeswith"}
"""UD fixes the direction of these in every language, or their place says nothing of it."""
_PRIOR_ARCS = 10
"""The source's order weighs as much as this many target arcs, so a rare label stays put."""

Side = tuple[str, bool]
"""A label, and whether the dependent stands before its head."""


def in_target_order(trees: Sequence[Tree], target: Iterable[Sentence], seed: int = 0) -> list[Tree]:
    """Dependents cross their heads at random, until each label takes sides as in `target`."""
    chances, generator = _crossing_chances(_sides(trees), _sides(target)), random.Random(seed)
    return [
        with_crossed(
            tree, {n for n, side in _arcs(tree) if generator.random() < chances.get(side, 0)}
        )
        for tree in trees
    ]


def with_crossed(tree: Tree, crossing: set[int]) -> Tree:
    """The subtrees of these words go next to their heads on the other side, in mirror order."""
    dependents = tree.dependents()
    spans: dict[int, list[int]] = {}
    for head in reversed(tree.top_down()):
        staying = [word for word in dependents[head] if word not in crossing]
        crossed = [word for word in reversed(dependents[head]) if word in crossing]
        before = [word for word in staying if word < head] + [w for w in crossed if w > head]
        after = [word for word in crossed if word < head] + [w for w in staying if w > head]
        spans[head] = [
            number
            for word in (*before, head, *after)
            for number in ([head] if word == head else spans.pop(word))
        ]
    (order,) = spans.values()
    new_number = {old: new for new, old in enumerate([0, *order])}
    words, tags, labels = (
        tuple(column[old - 1] for old in order) for column in (tree.words, tree.tags, tree.labels)
    )
    heads = tuple(new_number[tree.heads[old - 1]] for old in order)
    return Sentence.from_words(words, tags).as_tree(heads=heads, labels=labels, place=tree.place)


def _arcs(sentence: Sentence) -> list[tuple[int, Side]]:
    return [
        (number, (label, number < head))
        for number, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True), 1)
        if head and universal_label(label) not in _NEVER_MOVED
    ]


def _sides(sentences: Iterable[Sentence]) -> Counter[Side]:
    return Counter(side for sentence in sentences for _, side in _arcs(sentence))


def _crossing_chances(source: Counter[Side], target: Counter[Side]) -> dict[Side, float]:
    chances = {}
    for side in source:
        other = side[0], not side[1]
        share = source[side] / (source[side] + source[other])
        arcs = target[side] + target[other]
        # Wrong links put a dependent on either side, so the commoner side is more common than seen.
        seen = target[side] ** 2 / max(target[side] ** 2 + target[other] ** 2, 1)
        wanted = (arcs * seen + _PRIOR_ARCS * share) / (arcs + _PRIOR_ARCS)
        chances[side] = max(1 - wanted / share, 0)
    return chances
