"""How far model-labelled trees can be trusted, judged by parsers that have not learnt from them.

A judge is often wrong itself, but seldom where it is sure. So a good teacher agrees with most of a
judge's surest votes, whatever else it does better, and well-formed nonsense does not.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.voting.ballots import Ballot
from cmtb_plugin.voting.election import elect
from cmtb_plugin.voting.training_set import Example, Weights

_SUREST = 0.25
"""The share of the judge's votes that count."""
_ON_ARCS = 0.25, 0.6
_ON_TAGS = 0.2, 0.5
"""The agreement beyond chance at which trust starts, and at which it is whole."""


@dataclass(frozen=True)
class Trust:
    arcs: float
    tags: float
    """From 0 to 1."""
    arc_agreement: float
    tag_agreement: float
    """Cohen's kappa with the judge's surest votes."""

    @property
    def verdict(self) -> str:
        if max(self.arcs, self.tags) == 0:
            return "They are not used."
        if min(self.arcs, self.tags) == 1:
            return "They are trusted."
        return f"Their arcs are trusted by {self.arcs:.0%}, and their tags by {self.tags:.0%}."


def measure_trust(
    trees: Sequence[Sentence], untagged: Sequence[list[Ballot]], tagged: Sequence[list[Ballot]]
) -> Trust:
    """The judges vote on the trees' words alone, and again knowing the trees' tags.

    With the tags, even a base that cannot read the language is sure of some arcs.
    """
    on_tags, on_arcs = [], []
    judged = zip(trees, elect(trees, list(untagged)), elect(trees, list(tagged)), strict=True)
    for tree, of_tags, of_arcs in judged:
        for word, (tag, head) in enumerate(zip(tree.tags, tree.heads, strict=True)):
            # Anyone can tell a full stop.
            if not any(map(str.isalpha, tree.words[word])):
                continue
            if tag != BLANK:
                on_tags.append((of_tags.weights.tags[word], of_tags.sentence.tags[word], tag))
            if head is not None and of_arcs.sentence.heads[word] is not None:
                arcs = _arc(of_arcs.sentence, word), _arc(tree, word)
                on_arcs.append((of_arcs.weights.arcs[word], *arcs))
    of_arcs_, of_tags_ = _kappa(on_arcs), _kappa(on_tags)
    return Trust(_ramp(of_arcs_, *_ON_ARCS), _ramp(of_tags_, *_ON_TAGS), of_arcs_, of_tags_)


def weighed(tree: Sentence, trust: Trust, judges: Sequence[Ballot]) -> Example:
    """As far as the tree is not trusted, an arc or a tag counts only if the judges share it."""
    total = sum(ballot.weight for ballot in judges)

    def support(word: int) -> tuple[float, float]:
        arc, tag = (tree.heads[word], universal_label(tree.labels[word])), tree.tags[word]
        return (
            sum(v.strength * b.weight for b in judges for v in b.arcs[word] if v[:2] == arc),
            sum(v.strength * b.weight for b in judges for v in b.tags[word] if v.tag == tag),
        )

    shares = [(arc / total, tag / total) for arc, tag in map(support, range(len(tree)))]
    of_arcs = tuple(_weight(trust.arcs, share) for share, _ in shares)
    of_tags = tuple(_weight(trust.tags, share) for _, share in shares)
    of_features = tuple(a * b for a, b in zip(Weights.of(tree).features, of_tags, strict=True))
    labels = tuple(map(universal_label, tree.labels))
    return Example(replace(tree, labels=labels), Weights(of_arcs, of_tags, of_features))


def _weight(trust: float, support: float) -> float:
    return trust**2 + (1 - trust**2) * support


def _arc(sentence: Sentence, word: int) -> tuple[int | None, str]:
    """By its length and direction, so that hanging each word on the next scores as chance."""
    head = sentence.heads[word]
    return head - word - 1 if head else None, universal_label(sentence.labels[word])


def _kappa(votes: Sequence[tuple[float, Hashable, Hashable]]) -> float:
    surest = sorted(votes, key=lambda vote: -vote[0])[: max(round(_SUREST * len(votes)), 1)]
    if not surest:
        return 0.0
    judges, teachers = (Counter(vote[side] for vote in surest) for side in (1, 2))
    chance = sum(count * teachers[choice] for choice, count in judges.items()) / len(surest) ** 2
    found = fmean(judge == teacher for _, judge, teacher in surest)
    return max((found - chance) / (1 - chance), 0.0) if chance < 1 else 0.0


def _ramp(value: float, start: float, end: float) -> float:
    return min(max((value - start) / (end - start), 0.0), 1.0)
