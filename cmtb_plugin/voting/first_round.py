"""The first round: all who can say something of a sentence vote on its tags, then on its arcs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballots, joined
from cmtb_plugin.voting.choosing import sampled
from cmtb_plugin.voting.election import elect, elect_arcs, elect_tags, tag_shares
from cmtb_plugin.voting.glossary import glossaries
from cmtb_plugin.voting.marking import with_marked_features
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.particles import find_particles, with_particles
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.voters.base import Trial, base_votes, try_glossaries
from cmtb_plugin.voting.voters.translations import translations_vote
from cmtb_plugin.voting.voters.word_list import word_list_votes

logger = logging.getLogger(__name__)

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

    def joined(self, glossed: "Round") -> "Round":
        """With the round on a glossed corpus, whose glosses win over the glossary."""
        return Round(
            self.examples + glossed.examples,
            replace(glossed.view, glossary=self.view.glossary),
            max(self.trust_in_words, glossed.trust_in_words),
            self.method + glossed.method,
            self.evidence | glossed.evidence,
        )


def translated_round(
    text: Sequence[Words],
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    sentences = list(map(Sentence.from_words, text))
    carried = joined(translations_vote(sentences, own, base, settings.aligner) for own in pivots)
    partial = elect(sentences, carried)
    trial = try_glossaries(partial, data.language, pivots if settings.code_mixing else (), base)
    found = _with_the_base(partial, carried, trial, pivots, data, base, settings)
    shares = [tag_shares(own, len(words)) for words, own in zip(text, carried, strict=True)]
    particles = find_particles([example.sentence for example in found.examples], shares)
    names = ", ".join(display_name(pivot.language) for pivot in pivots if pivot.linked)
    line = f"Trees for {sum(map(len, text)):,} words were carried over from {names}."
    examples = [with_particles(*own, particles) for own in zip(found.examples, shares, strict=True)]
    return replace(found, examples=with_marked_features(examples), method=[line, *found.method])


def word_list_round(
    text: Sequence[Words],
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    """The base's own parses of plain text teach it nothing, unless a word list improves them."""
    glossary = max(glossaries(pivots).values(), key=len, default={}) if settings.code_mixing else {}
    if chosen := sampled([text], (), settings.words // 2):
        blank = [Example.of(Sentence.from_words(words)) for words in chosen]
        trial = try_glossaries(blank, data.language, pivots if glossary else (), base)
        if trial.pivot:
            return _with_the_base(blank, [[] for _ in blank], trial, pivots, data, base, settings)
        unused = ["The word list is not used: the base is surer of your text without it."]
        method = unused if glossary else []
        return Round([], View(), trial.trust_in_words, method, _evidence(trial, []))
    if not glossary:
        return Round([], View())
    logger.warning(
        "A word list can cost accuracy in a language that the encoder knows. To have it tried "
        "first, add some text with `cmtb data add --text`."
    )
    method = [f"The encoder also reads {len(glossary):,} words through the word list."]
    return Round([], View(glossary=glossary), method=method)


def _with_the_base(
    partial: Sequence[Example],
    carried: Ballots,
    trial: Trial,
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    """`partial` has the trees of the `carried` ballots alone. The word list votes too."""
    language, sentences = data.language, [Sentence.from_words(e.sentence.words) for e in partial]
    view = View(glossary=glossaries(pivots)[trial.pivot] if trial.pivot else {}, glosses_alone=True)
    entries = [entry for own in data.entries.values() for entry in own]
    listed = word_list_votes(sentences, entries, settings.word_list_weight)
    voices = [(View(), settings.base_weight * trial.trust_in_words)]
    voices += [(view, settings.mixed_weight)] if trial.pivot else []
    # Against several translations the base counts for more, but for a smaller share.
    scales = [max(len(own), 1) ** 0.5 for own in carried]

    def ballots_on(sentences: Sequence[Sentence]) -> Ballots:
        own = (
            [[b.weighing(weight * scale)] for b, scale in zip(ballots, scales, strict=True)]
            for view, weight in voices
            if weight >= _FAINTEST_VOICE
            for ballots in [base_votes(sentences, language, view, base)]
        )
        return joined([carried, listed, *own])

    tagged = elect_tags(sentences, ballots_on(sentences))
    examples = list(map(elect_arcs, tagged, ballots_on([own.sentence for own in tagged])))
    return Round(
        examples, view, trial.trust_in_words, _method(trial, view), _evidence(trial, partial)
    )


def _method(trial: Trial, view: View) -> list[str]:
    if trial.pivot is None:
        return []
    line = f"A glossary puts {len(view.glossary):,} words into {display_name(trial.pivot)}."
    if trial.mixed.agreement is not None:
        line += (
            f" So the base finds {trial.mixed.agreement:.0%} of the carried arcs, and not "
            f"{trial.plain.agreement:.0%}."
        )
    return [line]


def _evidence(trial: Trial, partial: Sequence[Example]) -> dict[str, float]:
    found = {
        "confidence": trial.mixed.confidence,
        "agreement": trial.mixed.agreement,
        "plain_confidence": trial.plain.confidence,
        "plain_agreement": trial.plain.agreement,
    }
    if trial.plain.agreement is not None:
        found["support"] = fmean(weight for example in partial for weight in example.weights.arcs)
    return {name: value for name, value in found.items() if value is not None}
