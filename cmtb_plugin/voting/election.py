"""From the ballots on a sentence to one partial tree, whose weights are the winners' shares."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.ballots import Ballot, Ballots, TagVote
from cmtb_plugin.voting.training_set import Example, Weights

_WEAKEST_ARC = 0.1
"""As a share of all that could have voted for it."""
_WEIGHT_OF_TYPE = 0.5
"""Of a word's tags elsewhere in the text, against 1 for unanimous votes on this occurrence."""
_LABEL_UNDER_ANOTHER_HEAD = 0.2
_LANGUAGE_BOUND = frozenset({"Animacy", "Case", "Gender", "NounClass"})
"""A French translation has a gender, which says nothing of the word that it stands for."""
_QUORUM = 0.1
"""A feature needs this share of the vote beyond its majority, so no faint voice decides alone."""

Shares = dict[str, float]


class Tagged(NamedTuple):
    """A sentence with its elected tags and features, and their weights."""

    sentence: Sentence
    of_tags: tuple[float, ...]
    of_features: tuple[float, ...]


def elect(sentences: Sequence[Sentence], ballots: Ballots) -> list[Example]:
    return list(map(elect_arcs, elect_tags(sentences, ballots), ballots))


def tag_shares(ballots: Sequence[Ballot], length: int) -> list[Shares]:
    """For each word. Unanimous votes through sure links add up to 1."""
    shares: list[Shares] = [{} for _ in range(length)]
    total = sum(ballot.weight for ballot in ballots if ballot.tags)
    for ballot in ballots:
        for own, votes in zip(shares, ballot.tags if ballot.weight else (), strict=False):
            for tag, strength, _ in votes:
                own[tag] = own.get(tag, 0.0) + strength * ballot.weight / total
    return shares


def elect_tags(sentences: Sequence[Sentence], ballots: Ballots) -> list[Tagged]:
    """A word's tags elsewhere in the text count too (Täckström et al. 2013)."""
    shares = [tag_shares(own, len(s)) for s, own in zip(sentences, ballots, strict=True)]
    by_type = _by_type(sentences, shares)
    found = []
    for sentence, of_words, own in zip(sentences, shares, ballots, strict=True):
        rows = []
        for index, (word, votes) in enumerate(zip(sentence.words, of_words, strict=True)):
            tag, weight = _tag(votes, by_type[lookup_form(word)])
            rows.append((tag, weight, *_features(tag, index, own)))
        tags, of_tags, features, of_features = zip(*rows, strict=True)
        found.append(Tagged(replace(sentence, tags=tags, features=features), of_tags, of_features))
    return found


def elect_arcs(tagged: Tagged, ballots: Sequence[Ballot]) -> Example:
    """A word whose best head has too little of the vote gets none."""
    sentence, total = tagged.sentence, sum(ballot.weight for ballot in ballots if ballot.arcs)
    shares: defaultdict[tuple[int, int], float] = defaultdict(float)
    for ballot in ballots:
        for word, votes in enumerate(ballot.arcs if ballot.weight else ()):
            for head, _, strength in votes:
                shares[word, head] += strength * ballot.weight / total
    heads = _strongest_forest(shares, len(sentence))
    labels = tuple(_label(word, head, ballots) for word, head in enumerate(heads))
    of_arcs = tuple(0.0 if h is None else shares[word, h] for word, h in enumerate(heads))
    weights = Weights(of_arcs, tagged.of_tags, tagged.of_features)
    # The sentence may have come as a whole tree, and the elected one need not be.
    plain = Sentence(**vars(sentence))
    return Example(replace(plain, heads=tuple(heads), labels=labels), weights)


def _by_type(sentences: Sequence[Sentence], shares: Iterable[list[Shares]]) -> dict[str, Shares]:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence, of_words in zip(sentences, shares, strict=True):
        for word, own in zip(sentence.words, of_words, strict=True):
            totals[lookup_form(word)].update(own)
    return {
        form: {tag: vote / (votes.total() + 1) for tag, vote in votes.items()}
        for form, votes in totals.items()
    }


def _tag(own: Shares, usual: Shares) -> tuple[str, float]:
    scores = {tag: own.get(tag, 0.0) + _WEIGHT_OF_TYPE * usual.get(tag, 0.0) for tag in own | usual}
    best = max(scores, key=scores.__getitem__, default=BLANK)
    return best, scores.get(best, 0.0) / (1 + _WEIGHT_OF_TYPE)


def _features(tag: str, word: int, ballots: Sequence[Ballot]) -> tuple[str, float]:
    """Only those who have voted for the tag have a say in its features."""
    total = sum(ballot.weight for ballot in ballots if ballot.tags)
    votes: Shares = {}
    voiced = native = 0.0
    for ballot in ballots:
        own: Sequence[TagVote] = ballot.tags[word] if ballot.tags and ballot.weight else ()
        for voted, strength, features in own:
            if voted == tag and features is not None:
                share = strength * ballot.weight / total
                voiced, native = voiced + share, native + share * (not ballot.foreign)
                for feature in features.split("|") if features != BLANK else ():
                    if not (ballot.foreign and feature.partition("=")[0] in _LANGUAGE_BOUND):
                        votes[feature] = votes.get(feature, 0.0) + share
    won = [
        feature
        for feature, vote in votes.items()
        if 2 * vote > _QUORUM + (native if feature.partition("=")[0] in _LANGUAGE_BOUND else voiced)
    ]
    return "|".join(sorted(won, key=str.lower)) or BLANK, voiced * (voiced > _QUORUM)


def _label(word: int, head: int | None, ballots: Sequence[Ballot]) -> str:
    if head is None:
        return BLANK
    votes: Shares = {}
    for ballot in ballots:
        for voted, label, strength in ballot.arcs[word] if ballot.arcs else ():
            if label != BLANK and (voted == 0) == (head == 0):
                fit = 1 if voted == head else _LABEL_UNDER_ANOTHER_HEAD
                votes[label] = votes.get(label, 0.0) + fit * strength * ballot.weight
    return max(votes, key=votes.__getitem__, default=BLANK)


def _strongest_forest(shares: dict[tuple[int, int], float], length: int) -> list[int | None]:
    """Arcs from the strongest down, but for those that would make a cycle or a second root."""
    heads: list[int | None] = [None] * length

    def is_above(word: int, number: int | None) -> bool:
        while number and number != word + 1:
            number = heads[number - 1]
        return number == word + 1

    strong = [arc for arc, share in shares.items() if share >= _WEAKEST_ARC]
    for word, head in sorted(strong, key=shares.__getitem__, reverse=True):
        if heads[word] is None and not (is_above(word, head) if head else 0 in heads):
            heads[word] = head
    return heads
