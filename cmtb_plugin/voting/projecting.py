"""Trees for the target side of parallel text, voted for by the parses of all its translations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.voting.election import Ballot, elect_arcs, elect_tags, tag_votes, tags_by_type
from cmtb_plugin.voting.parses import Parse, Reader
from cmtb_plugin.voting.particles import find_particles, with_particles
from cmtb_plugin.voting.pivots import Linked, Pivot
from cmtb_plugin.voting.training_set import Example

_LONGEST = 45
_FULL_LENGTH = 12
"""Shorter lines link well, but many of them are headings and labels with little syntax."""
_SHARE_WITH_SEVERAL_PIVOTS = 0.6
"""Such text is mostly of one kind, so the rest goes to the other texts while they last."""
_OF_THE_GLOSS = ("Animacy=", "Case=", "Gender=", "NounClass=")
"""A French gloss has a gender, which says nothing of the word that it stands for."""


class Voter(NamedTuple):
    """The parser, reading the target sentence itself or its glosses."""

    glossary: Mapping[str, str]
    weight: float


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


def collect_ballots(
    text: Sequence[Words], pivots: Sequence[Pivot], read: Reader
) -> list[list[Ballot]]:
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


def projected(text: Sequence[Words], ballots: Sequence[Sequence[Ballot]]) -> list[Example]:
    """From the translations' ballots alone."""
    return list(map(elect_arcs, _with_elected_tags(text, ballots), ballots))


def completed(
    text: Sequence[Words],
    ballots: Sequence[Sequence[Ballot]],
    voters: Sequence[Voter],
    language: str,
    read: Reader,
) -> list[Example]:
    """The parser votes too: first on tags, and then on arcs, knowing the tags that have won."""

    def own_ballots(sentences: Sequence[Sentence]) -> list[list[Ballot]]:
        parses = [(weight, read(sentences, language, glossary)) for glossary, weight in voters]
        # Against several translations it counts for more, but for a smaller share.
        return [
            [Ballot.direct(own[n], weight * len(through) ** 0.5) for weight, own in parses]
            for n, through in enumerate(ballots)
        ]

    on_tags = own_ballots(list(map(Sentence.from_words, text)))
    tagged = _with_elected_tags(text, [[*a, *b] for a, b in zip(ballots, on_tags, strict=True)])
    on_arcs = own_ballots(tagged)
    votes = list(map(tag_votes, ballots))
    particles = find_particles(tagged, votes)
    chief = max(range(len(voters)), key=lambda number: voters[number].weight)
    examples = []
    for n, sentence in enumerate(tagged):
        example = with_particles(
            elect_arcs(sentence, [*ballots[n], *on_arcs[n]]), votes[n], particles
        )
        guess = on_tags[n][chief].parse.tree
        examples.append(_with_features(example, guess, bool(voters[chief].glossary)))
    return examples


def _with_elected_tags(
    text: Sequence[Words], ballots: Sequence[Sequence[Ballot]]
) -> list[Sentence]:
    votes = list(map(tag_votes, ballots))
    by_type = tags_by_type(zip(text, votes, strict=True))
    return [
        Sentence.from_words(words, elect_tags(words, own, by_type))
        for words, own in zip(text, votes, strict=True)
    ]


def _with_features(example: Example, guess: Tree, is_glossed: bool) -> Example:
    """The parser's own, wherever it has guessed the tag. Untaught, they would decay."""

    def kept(column: str) -> str:
        items = (x for x in column.split("|") if not (is_glossed and x.startswith(_OF_THE_GLOSS)))
        return "|".join(items) or BLANK

    columns = zip(example.sentence.tags, guess.tags, guess.features, strict=True)
    features = tuple(kept(found) if tag == guessed else BLANK for tag, guessed, found in columns)
    return example._replace(sentence=replace(example.sentence, features=features))


def _promise(linked: Linked) -> float:
    source, target = linked.pair.source, linked.pair.target
    # Numbers, codes and words left in the pivot's language link surely, and teach nothing.
    own = {word for word in target if any(map(str.isalpha, word))} - set(source)
    return (
        linked.alignment.closeness
        * min(len(own) / len(target), 0.8)
        * min(len(target) / _FULL_LENGTH, 1)
    )


def _up_to(text: Sequence[Words], words: float) -> Iterator[Words]:
    for sentence in text:
        if words <= 0:
            return
        yield sentence
        words -= len(sentence)
