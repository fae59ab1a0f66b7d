"""The three operations of code mixing, on words that keep their identity while they move."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cmtb_plugin.corpus.sentence import Tree, universal_label
from cmtb_plugin.mixing.confidence import BestLink

_FUNCTION_LABELS = frozenset(["aux", "case", "cc", "clf", "cop", "det", "expl", "mark", "punct"])
_UNSPECIFIED_LABEL = "dep"


@dataclass(eq=False, slots=True)
class MixedWord:
    source: int
    """The source word that this is, or that this replaces."""
    label: str
    head: "MixedWord | None" = None
    target: int | None = None
    """Its place in the translation, if it is a target word."""


def words_of(tree: Tree) -> list[MixedWord]:
    words = list(map(MixedWord, range(len(tree)), tree.labels))
    for word, head in zip(words, tree.heads, strict=True):
        if head:
            word.head = words[head - 1]
    return words


def substitute(words: list[MixedWord], links: Sequence[BestLink]) -> list[MixedWord]:
    """Put target words in the place of their source words. `links` has the most confident first.

    Several on one source word are siblings, and the most confident takes its children. There is
    only one root, so its siblings attach to it.
    """
    siblings: dict[int, list[MixedWord]] = {}
    for target, source, _ in links:
        word = words[source]
        if word.target is None:
            word.target = target
        else:
            head, label = (word.head, word.label) if word.head else (word, _UNSPECIFIED_LABEL)
            siblings.setdefault(source, [word]).append(MixedWord(source, label, head, target))
    substituted = list(words)
    for source in sorted(siblings, reverse=True):
        substituted[source : source + 1] = sorted(siblings[source], key=_place_in_translation)
    return substituted


def delete(words: list[MixedWord], sources: Collection[int]) -> list[MixedWord]:
    """Remove source words. Their children pass to their heads; one takes a deleted root's place."""
    doomed = set(sources)
    old_root = next(word for word in words if word.head is None)
    kept = [word for word in words if word.source not in doomed]
    for word in kept:
        while word.head and word.head.source in doomed:
            word.head = word.head.head
    if old_root.source in doomed:
        orphans = [word for word in kept if word.head is None]
        root = _heir(orphans, kept)
        for orphan in orphans:
            orphan.head = root
        root.head, root.label = None, old_root.label
    return kept


def reorder_target_spans(words: list[MixedWord]) -> list[MixedWord]:
    """Give each run of target words the order that they have in the translation."""
    reordered: list[MixedWord] = []
    for _, span in itertools.groupby(words, lambda word: word.target is not None):
        # Source words have no place in the translation, and the sort is stable.
        reordered.extend(sorted(span, key=_place_in_translation))
    return reordered


def _place_in_translation(word: MixedWord) -> int:
    return word.target or 0


def _heir(orphans: list[MixedWord], words: list[MixedWord]) -> MixedWord:
    """The content word with the most words below it."""
    sizes = dict.fromkeys(orphans, 0)
    for word in words:
        while word.head:
            word = word.head
        sizes[word] += 1
    return max(orphans, key=lambda w: (universal_label(w.label) not in _FUNCTION_LABELS, sizes[w]))
