"""Every derivation of the tree models, listed one by one.

A derivation is the tuple of its events; an event is the name of a table and a place in it.
"""

import itertools

from cmtb_plugin.alignment.trees import tree_to_string as to_string
from cmtb_plugin.alignment.trees import tree_to_tree as to_tree


def joined(*choices):
    """One derivation from each list, in every combination."""
    return [sum(parts, ()) for parts in itertools.product(*choices)]


def orders(children, first_weight):
    """Each order of the children, with the events that choose it."""
    for order in itertools.permutations(range(len(children))):
        events, placed = [], 0
        for child in order:
            events.append(("order", first_weight + placed * len(children) + child))
            placed |= 1 << child
        yield [children[child] for child in order], tuple(events)


def string_derivations(nodes, forest, length, with_clones):
    def subtree(node, start, end, clones):
        def choice(outcome):
            return [(("choices", (node, outcome)),)]

        found = joined(choice(to_string.NO_INSERTION), content(node, start, end, clones))
        if start < end:
            for outcome, word, rest in (
                (to_string.WORD_LEFT, start, (start + 1, end)),
                (to_string.WORD_RIGHT, end - 1, (start, end - 1)),
            ):
                inserted = [(("target_unlinked", word),)]
                found += joined(choice(outcome), inserted, content(node, *rest, clones))
        for size in range(1, end - start + 1) if clones else ():
            for outcome, cloned, rest in (
                (to_string.CLONE_LEFT, (start, start + size), (start + size, end)),
                (to_string.CLONE_RIGHT, (end - size, end), (start, end - size)),
            ):
                found += joined(choice(outcome), clone(*cloned), content(node, *rest, clones))
        return found

    def clone(start, end):
        return [
            (("clone", node), *events)
            for node in range(len(nodes.labels))
            for events in subtree(node, start, end, False)
        ]

    def content(node, start, end, clones):
        children = nodes.children[node]
        if not children:
            events = {0: ("source_unlinked", node), 1: ("linked", node * length + start)}
            return [(events[end - start],)] if end - start in events else []
        found = []
        for order, events in orders(children, forest.order_starts[forest.group_starts[node]]):
            for cuts in itertools.combinations_with_replacement(
                range(start, end + 1), len(order) - 1
            ):
                spans = itertools.pairwise([start, *cuts, end])
                parts = [subtree(c, *span, clones) for c, span in zip(order, spans, strict=True)]
                found += joined([events], *parts)
        return found

    return subtree(len(nodes.labels) - 1, 0, length, with_clones)


def tree_derivations(source, target, forest, length, with_clones):
    """A "share" event is a plain factor: the uniform choice of the child to merge with."""

    def words(nodes, node):
        return [w for child in nodes.children[node] for w in words(nodes, child)] or [node]

    def elementary_trees(nodes, node):
        children = nodes.children[node]
        merged = [
            children[:place] + nodes.children[child] + children[place + 1 :]
            for place, child in enumerate(children)
            if nodes.children[child]
        ]
        return [(children or (node,), 0, 1)] + [(pooled, 1, 1 / len(merged)) for pooled in merged]

    def pair(a, b):
        if not source.children[a] and not target.children[b]:
            return [(("linked", a * length + b),)]
        shapes = [
            [to_tree.ONE_TO_ONE, to_tree.ONE_TO_TWO],
            [to_tree.TWO_TO_ONE, to_tree.TWO_TO_TWO],
        ]
        found = []
        for index, (sources, merged, share) in enumerate(elementary_trees(source, a)):
            first_weight = forest.order_starts[forest.group_starts[a] + index]
            for targets, other_merged, other_share in elementary_trees(target, b):
                shape = (
                    ("choices", (a, shapes[merged][other_merged])),
                    ("share", share * other_share),
                )
                for order, events in orders(sources, first_weight):
                    found += joined([shape + events], match(a, b, order, targets))
        return found

    def match(a, b, sources, targets):
        def choice(outcome):
            return [(("choices", (a, outcome)),)]

        close = choice(to_tree.CLOSE_GAP)
        found = [] if sources or targets else list(close)
        if targets and target.children[b]:
            rest = match(a, b, sources, targets[1:])
            from_null = [tuple(("target_unlinked", w) for w in words(target, targets[0]))]
            found += joined(choice(to_tree.INSERT), from_null, rest)
            for node in range(len(source.labels)) if with_clones else ():
                cloned = joined([(("clone", node),)], pair(node, targets[0]))
                found += joined(choice(to_tree.INSERT_CLONE), cloned, rest)
        if sources:
            deleted = [tuple(("source_unlinked", w) for w in words(source, sources[0]))]
            found += joined(close, deleted, match(a, b, sources[1:], targets))
        if sources and targets:
            found += joined(
                close, pair(sources[0], targets[0]), match(a, b, sources[1:], targets[1:])
            )
        return found

    return pair(len(source.labels) - 1, len(target.labels) - 1)
