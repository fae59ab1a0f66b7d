"""Trials of how a parser best reads a language: as it is written, or word for word in another."""

import random
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.voting.glossing import make_glossary
from cmtb_plugin.voting.parses import Parse, Reader
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.training_set import Example

_SENTENCES = 100

Entries = Sequence[tuple[str, str]]


class Trial(NamedTuple):
    pivot: str | None
    """The language of the glosses, if any were read."""
    agreement: float
    """The share of projected arcs that the parser finds too, with their labels."""
    confidence: float


def try_readings(
    projected: Sequence[Example],
    language: str,
    pivots: Sequence[Pivot],
    entries: Entries,
    read: Reader,
) -> Iterator[Trial]:
    """Without glosses, then with each pivot's. None comes from the sentences of the trial."""
    sample = random.Random(0).sample(projected, min(_SENTENCES, len(projected)))
    sentences = [Sentence.from_words(example.sentence.words) for example in sample]
    held_out = {sentence.words for sentence in sentences}
    others = [
        Pivot(
            own.language,
            {words: own.linked[words] for words in own.linked if words not in held_out},
        )
        for own in pivots
    ]
    plain: tuple[str | None, dict[str, str]] = None, {}
    for pivot, glossary in [plain, *glossaries(others, entries).items()]:
        parses = read(sentences, language, glossary)
        yield Trial(pivot, _agreement(sample, parses), _mean_confidence(parses))


def glossaries(pivots: Sequence[Pivot], entries: Entries) -> dict[str, dict[str, str]]:
    """One for each pivot. English, which has the word list too, fills the gaps of the others."""
    linked = {pivot.language: pivot.linked.values() for pivot in pivots}
    english = make_glossary(linked.get(USUAL_PIVOT, ()), entries)
    return {
        code: english if code == USUAL_PIVOT else english | make_glossary(own)
        for code, own in linked.items()
    }


def try_on_text(
    text: Sequence[Words], language: str, glossary: Mapping[str, str], read: Reader
) -> float:
    """Without projected arcs, the parser's own confidence is all there is to go by."""
    sample = random.Random(0).sample(text, min(_SENTENCES, len(text)))
    return _mean_confidence(read(list(map(Sentence.from_words, sample)), language, glossary))


def _mean_confidence(parses: Sequence[Parse]) -> float:
    return fmean(value for parse in parses for value in parse.confidence)


def _agreement(projected: Sequence[Example], parses: Sequence[Parse]) -> float:
    found = total = 0.0
    for (sentence, weights), (tree, _) in zip(projected, parses, strict=True):
        for n, weight in enumerate(weights or ()):
            if sentence.heads[n] is not None:
                total += weight
                is_same = (sentence.heads[n], sentence.labels[n]) == (tree.heads[n], tree.labels[n])
                found += weight * is_same
    return found / total if total else 0.0
