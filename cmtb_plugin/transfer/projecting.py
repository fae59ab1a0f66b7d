"""Trees for the target side of parallel text, voted for by the parses of all its translations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.transfer.parses import Parse, Reader
from cmtb_plugin.transfer.pivots import Linked, Pivot
from cmtb_plugin.transfer.voting import Ballot, elect_tags, tag_votes, tags_by_type

_LONGEST = 45
_FULL_LENGTH = 12
"""Shorter lines link well, but many of them are headings and labels with little syntax."""
_SHARE_WITH_SEVERAL_PIVOTS = 0.6
"""Such text is mostly of one kind, so the rest goes to the other texts while they last."""


def choose_sentences(pivots: Sequence[Pivot], words: int) -> list[Words]:
    """The target sentences whose links promise the best trees, up to this many words."""
    promise: dict[Words, list[float]] = {}
    for pivot in pivots:
        for target, linked in pivot.linked.items():
            if len(target) <= _LONGEST:
                promise.setdefault(target, []).append(_promise(linked))
    ranked = sorted(promise, key=lambda target: -sum(promise[target]) / len(promise[target]))
    several = [target for target in ranked if len(promise[target]) > 1]
    first = dict.fromkeys(_up_to(several, _SHARE_WITH_SEVERAL_PIVOTS * words))
    return list(_up_to([*first, *(target for target in ranked if target not in first)], words))


def collect_ballots(text: Sequence[Words], pivots: Sequence[Pivot], read: Reader) -> list[list[Ballot]]:
    """For each sentence. A translation that comes with its tree is not parsed."""
    ballots: dict[Words, list[Ballot]] = {words: [] for words in text}
    for pivot in pivots:
        linked = [pivot.linked[words] for words in text if words in pivot.linked]
        unparsed = [own.pair.source for own in linked if not isinstance(own.pair.source_tree, Tree)]
        parses = iter(read(list(map(Sentence.from_words, unparsed)), pivot.language))
        for own in linked:
            tree = own.pair.source_tree
            parse = Parse.sure(tree) if isinstance(tree, Tree) else next(parses)
            ballots[own.pair.target].append(Ballot.through(own.alignment, parse))
    return [ballots[words] for words in text]


def with_elected_tags(text: Sequence[Words], ballots: Sequence[Sequence[Ballot]]) -> list[Sentence]:
    votes = list(map(tag_votes, ballots))
    by_type = tags_by_type(zip(text, votes, strict=True))
    return [
        Sentence.from_words(words, elect_tags(words, own, by_type))
        for words, own in zip(text, votes, strict=True)
    ]


def _promise(linked: Linked) -> float:
    source, target = linked.pair.source, linked.pair.target
    # Numbers, codes and words left in the pivot's language link surely, and teach nothing.
    own = {word for word in target if any(map(str.isalpha, word))} - set(source)
    return linked.closeness * min(len(own) / len(target), 0.8) * min(len(target) / _FULL_LENGTH, 1)


def _up_to(text: Sequence[Words], words: float) -> Iterator[Words]:
    for sentence in text:
        if words <= 0:
            return
        yield sentence
        words -= len(sentence)
