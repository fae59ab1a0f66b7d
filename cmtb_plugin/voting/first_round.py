"""The first round: all who can say something of a sentence vote on its tags, then on its arcs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.lexicon.glosser import Glosser
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballots, joined
from cmtb_plugin.voting.election import elect, elect_arcs, elect_tags, tag_shares
from cmtb_plugin.voting.glossary import glossaries
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.particles import find_particles, with_particles
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.voters.base import Trial, base_votes, fit_of, sample_of, try_glossaries
from cmtb_plugin.voting.voters.translations import translations_vote
from cmtb_plugin.voting.voters.word_list import word_list_votes

_FAINTEST_VOICE = 0.03
"""A voter with less weight is not asked, since its parses would cost minutes and change little."""


@dataclass(frozen=True)
class Round:
    examples: list[Example]
    view: View
    """What the new parser's encoder is shown."""
    trust_in_words: float = 1.0
    """How well the base parses the language as it is written, from 0 to 1."""
    method: list[str] = field(default_factory=list)
    """What was done, in lines for the user."""
    evidence: dict[str, float] = field(default_factory=dict)
    """From which accuracy is estimated."""


def first_round(
    translated: Sequence[Sentence],
    glossed: Sequence[Sentence],
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    """There must be some sentence."""
    language, sentences = data.language, [*translated, *glossed]
    carried = joined(
        [
            [[] for _ in sentences],
            *(translations_vote(sentences, own, base, settings.aligner) for own in pivots),
        ]
    )
    partial = elect(sentences, carried)
    view, trial, method = _view(partial, len(translated), pivots, data, base, settings)
    entries = [entry for own in data.entries.values() for entry in own]
    listed = word_list_votes(sentences, entries, settings.word_list_weight)
    mixed = View(**view.to_json() | {"glosses_alone": True})
    weight = settings.gloss_weight if glossed else settings.mixed_weight * bool(view.glossary)
    voices = [(View(), settings.base_weight * trial.trust_in_words), (mixed, weight)]

    def with_the_base(sentences: Sequence[Sentence]) -> Ballots:
        # Against several translations it counts for more, but for a smaller share.
        scales = [max(len(own), 1) ** 0.5 for own in carried]
        own = (
            [[b.weighing(weight * scale)] for b, scale in zip(ballots, scales, strict=True)]
            for view, weight in voices
            if weight >= _FAINTEST_VOICE
            for ballots in [base_votes(sentences, language, view, base)]
        )
        return joined([carried, listed, *own])

    tagged = elect_tags(sentences, with_the_base(sentences))
    with_tags = [own.sentence for own in tagged]
    examples = list(map(elect_arcs, tagged, with_the_base(with_tags)))
    # A linguist's glosses say what a particle is, so only translated text has them guessed.
    shares = [tag_shares(own, len(s)) for s, own in zip(translated, carried, strict=False)]
    if any(carried[: len(translated)]):
        particles = find_particles(with_tags[: len(shares)], shares)
        examples[: len(shares)] = (
            with_particles(example, own, particles)
            for example, own in zip(examples, shares, strict=False)
        )
        names = ", ".join(display_name(pivot.language) for pivot in pivots if pivot.linked)
        words = sum(map(len, translated))
        method.insert(0, f"Trees for {words:,} words were carried over from {names}.")
    return Round(examples, view, trial.trust_in_words, method, _evidence(trial, partial))


def _view(
    partial: Sequence[Example],
    translated: int,
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> tuple[View, Trial, list[str]]:
    """The first `translated` of the examples have no glosses."""
    language, method, glossary = data.language, [], {}
    trial = try_glossaries(partial, language, pivots if settings.code_mixing else (), base)
    if trial.pivot:
        glossary = glossaries(pivots)[trial.pivot]
        method.append(f"The encoder reads {len(glossary):,} words in {display_name(trial.pivot)}.")
        if trial.mixed.agreement is not None:
            method[-1] += (
                f" So the base finds {trial.mixed.agreement:.0%} of the carried arcs, and not "
                f"{trial.plain.agreement:.0%}."
            )
    if not partial[translated:]:
        return View(glossary=glossary, glosses_alone=True), trial, method
    table, glosser = (
        data.gloss_table.to_json(),
        Glosser.learn(data.glossed, data.gloss_table).to_json(),
    )
    view = View(glossary=glossary, gloss_table=table, glosser=glosser, glosses_alone=True)
    sample = sample_of(partial[translated:])
    plain, mixed = (fit_of(sample, language, own, base) for own in (View(), view))
    # Where the encoder knows the language, glosses in place of its words would lose much.
    alone = mixed.merit > plain.merit
    method.append(f"The encoder reads the glosses{'' if alone else ' and the words'}.")
    return View(**view.to_json() | {"glosses_alone": alone}), Trial(plain, mixed), method


def _evidence(trial: Trial, partial: Sequence[Example]) -> dict[str, float]:
    found = {
        "confidence": trial.mixed.confidence,
        "agreement": trial.mixed.agreement,
        "plain_confidence": trial.plain.confidence,
        "plain_agreement": trial.plain.agreement,
        "support": fmean(weight for example in partial for weight in example.weights.arcs),
    }
    return {name: value for name, value in found.items() if value is not None}
