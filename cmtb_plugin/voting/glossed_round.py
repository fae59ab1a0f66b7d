"""The first round on a glossed corpus. Each voter builds on what those before it have elected."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.lexicon.glosser import Glosser
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballot, Ballots, joined
from cmtb_plugin.voting.election import elect, elect_tags
from cmtb_plugin.voting.first_round import Round
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.voters.base import Trial, fit_of, sample_of
from cmtb_plugin.voting.voters.glosses.marks import with_marks_attached
from cmtb_plugin.voting.voters.glosses.rules import rules_vote
from cmtb_plugin.voting.voters.glosses.tags import labels_vote, parts_of_speech_vote
from cmtb_plugin.voting.voters.glosses.translations import free_translations_vote
from cmtb_plugin.voting.voters.word_list import word_list_votes

_WEIGHT_OF_LABELS, _WEIGHT_OF_PARTS_OF_SPEECH, _WEIGHT_OF_RULES = 1.0, 3.0, 1.2
_LEAST_TRUST_IN_WORDS = 0.05


def glossed_round(
    glossed: Sequence[Sentence], data: LanguageData, base: Base, settings: AutoSettings
) -> Round:
    """The sentences have glosses, and may have translations, and parts of speech in XPOS."""
    language, table = data.language, data.gloss_table
    glosser = Glosser.learn(data.glossed, table)
    view = View(gloss_table=table.to_json(), glosser=glosser.to_json(), glosses_alone=True)
    sentences = [replace(own, fine_tags=(BLANK,) * len(own)) for own in glossed]
    glosses = list(map(view.glosses, sentences))
    entries = [entry for own in data.entries.values() for entry in own]
    ballots = joined(
        [
            _each(base.vote(sentences, language, view), settings.gloss_weight),
            _each(map(labels_vote, sentences, glosses), _WEIGHT_OF_LABELS),
            _each(map(parts_of_speech_vote, glossed), _WEIGHT_OF_PARTS_OF_SPEECH),
            word_list_votes(sentences, entries, settings.word_list_weight),
        ]
    )
    tagged = [own.sentence for own in elect_tags(sentences, ballots)]
    carried = free_translations_vote(tagged, glosses, language, base)
    ballots = joined([ballots, carried])
    by_rules = _each(rules_vote(elect(sentences, ballots), glosses), _WEIGHT_OF_RULES)

    # Where the encoder knows the language, glosses in place of its words would lose much.
    sample = sample_of(elect(sentences, joined([carried, by_rules])))
    trial = Trial(fit_of(sample, language, View(), base), fit_of(sample, language, view, base))
    if trial.trust_in_words >= _LEAST_TRUST_IN_WORDS:
        weight = 2 * settings.base_weight * trial.trust_in_words
        ballots = joined([ballots, _each(base.vote(sentences, language), weight)])
    view = replace(view, glosses_alone=trial.mixed.merit > trial.plain.merit)

    method = [
        f"Glosses have voted on {sum(map(len, sentences)):,} words, "
        f"with the translations of {sum(map(bool, carried)):,} sentences.",
        f"The encoder reads the glosses{'' if view.glosses_alone else ' and the words'}.",
    ]
    examples = list(map(with_marks_attached, elect(sentences, joined([ballots, by_rules]))))
    support = fmean(weight for example in examples for weight in example.weights.arcs)
    return Round(examples, view, trial.trust_in_words, method, {"glossed_support": support})


def _each(ballots: Iterable[Ballot], weight: float) -> Ballots:
    return [[ballot.weighing(weight)] for ballot in ballots]
