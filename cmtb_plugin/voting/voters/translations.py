"""Translations vote: the base parses each, and the links carry its votes over."""

from collections.abc import Sequence
from dataclasses import replace

from cmtb_plugin.alignment.registry import DEFAULT_FOR_TEXT, AlignerChoice
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.voting.ballots import Ballot, Ballots
from cmtb_plugin.voting.election import elect
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.training_set import Example


def translations_vote(
    sentences: Sequence[Sentence], pivot: Pivot, base: Base, aligner: AlignerChoice
) -> Ballots:
    translated = dict.fromkeys(s.words for s in sentences if s.words in pivot.linked)
    pairs = [pivot.linked[words].pair for words in translated]
    parses = _parses(pairs, pivot.language, base)
    if pairs and aligner != DEFAULT_FOR_TEXT:
        pivot = pivot.realigned(_with_trees(pairs, parses), aligner)
    carried = {
        words: [parse.through(pivot.linked[words].alignment.mean)]
        for words, parse in zip(translated, parses, strict=True)
    }
    return [carried.get(sentence.words, []) for sentence in sentences]


def _parses(pairs: Sequence[SentencePair], language: str, base: Base) -> list[Ballot]:
    """A translation that comes with its tree is not parsed."""
    unparsed = [pair.source for pair in pairs if not isinstance(pair.source_tree, Tree)]
    parsed = iter(base.vote(list(map(Sentence.from_words, unparsed)), language))
    return [
        Ballot.of(Example.of(tree)) if isinstance(tree := pair.source_tree, Tree) else next(parsed)
        for pair in pairs
    ]


def _with_trees(pairs: Sequence[SentencePair], parses: Sequence[Ballot]) -> list[SentencePair]:
    """For a tree aligner. A word that the vote leaves without a head hangs on the root."""
    sources = [Sentence.from_words(pair.source) for pair in pairs]
    found = []
    for pair, (source, _, _) in zip(pairs, elect(sources, [[p] for p in parses]), strict=True):
        root = source.heads.index(0 if 0 in source.heads else None) + 1
        heads = (root * (n != root) if h is None else h for n, h in enumerate(source.heads, 1))
        found.append(replace(pair, source_tree=source.as_tree(heads=tuple(heads))))
    return found
