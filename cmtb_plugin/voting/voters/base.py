"""The base votes on the language's own sentences, as they are written and code-mixed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballot, agreement, first_choice
from cmtb_plugin.voting.glossary import glossaries
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.training_set import Example

_SENTENCES_IN_A_TRIAL = 100
_LEAST_GAIN_BY_MIXING = 0.05
"""In agreement. Less may be chance."""
_AGREEMENT_IN_A_KNOWN_LANGUAGE = 0.2
"""A base that finds fewer of the carried arcs cannot read the language, even if no gloss helps."""
_CONFIDENCE_IN_UNKNOWN_AND_KNOWN_LANGUAGES = 0.5, 0.75


class Fit(NamedTuple):
    """How well the base parses the language in one view."""

    confidence: float
    agreement: float | None = None
    """The share of carried arcs that it finds too, with their labels."""

    @property
    def merit(self) -> float:
        """Without carried arcs, its own confidence is all there is to go by."""
        return self.confidence if self.agreement is None else self.agreement


@dataclass(frozen=True)
class Trial:
    """Of whether the base parses the language better with its words translated."""

    plain: Fit
    mixed: Fit
    """The same as `plain`, unless a glossary helps."""
    pivot: str | None = None

    @property
    def trust_in_words(self) -> float:
        """1 where no gloss improves the base's parse of the words, and else it soon fades."""
        if self.plain.agreement is None:
            unsure, sure = _CONFIDENCE_IN_UNKNOWN_AND_KNOWN_LANGUAGES
            known = min(max((self.plain.confidence - unsure) / (sure - unsure), 0), 1)
            return known * min(self.plain.merit / max(self.mixed.merit, 1e-6), 1) ** 4
        return min(self.plain.merit / max(self.mixed.merit, _AGREEMENT_IN_A_KNOWN_LANGUAGE), 1) ** 4


def base_votes(
    sentences: Sequence[Sentence], language: str, view: View, base: Base
) -> list[Ballot]:
    return [b._replace(foreign=bool(view.glossary)) for b in base.vote(sentences, language, view)]


def try_glossaries(
    carried: Sequence[Example], language: str, pivots: Sequence[Pivot], base: Base
) -> Trial:
    """No glossary of the trial comes from the sentences that it is tried on."""
    sample = sample_of(carried)
    held_out = {example.sentence.words for example in sample}
    others = [
        replace(pivot, linked={w: own for w, own in pivot.linked.items() if w not in held_out})
        for pivot in pivots
    ]
    plain = fit_of(sample, language, View(), base)
    mixed = {
        code: fit_of(sample, language, View(glossary=glossary, glosses_alone=True), base)
        for code, glossary in glossaries(others).items()
    }
    best = max(mixed, key=lambda code: mixed[code].merit, default=None)
    margin = _LEAST_GAIN_BY_MIXING * (plain.agreement is not None)
    if best is None or mixed[best].merit <= plain.merit + margin:
        return Trial(plain, plain)
    return Trial(plain, mixed[best], best)


def sample_of(examples: Sequence[Example]) -> list[Example]:
    return random.Random(0).sample(examples, min(_SENTENCES_IN_A_TRIAL, len(examples)))


def fit_of(examples: Sequence[Example], language: str, view: View, base: Base) -> Fit:
    ballots = base.vote([own.sentence.without_tags() for own in examples], language, view)
    confidence = fmean(
        sum(vote.strength for vote in votes if vote.head == first_choice(votes).head)
        for ballot in ballots
        for votes in ballot.arcs
    )
    has_arcs = any(head is not None for own in examples for head in own.sentence.heads)
    return Fit(confidence, agreement(examples, ballots) if has_arcs else None)
