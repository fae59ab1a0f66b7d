"""The training set of `cmtb.auto`, from all that a language has and a base that parses others."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from cmtb_plugin.alignment.base import is_alignable
from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.materials import Materials
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.data.survey import Survey
from cmtb_plugin.errors import check_range
from cmtb_plugin.voting.glossing import make_glossary
from cmtb_plugin.voting.parses import Reader
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.projecting import (
    Voter,
    choose_sentences,
    collect_ballots,
    completed,
    projected,
)
from cmtb_plugin.voting.training_set import Example, Extras, TrainingSet
from cmtb_plugin.voting.trials import glossaries, try_on_text, try_readings

logger = logging.getLogger(__name__)

_FEWEST_WORDS = 2_000
"""Of parallel text. With fewer, links are mostly wrong."""
_WEIGHT_OF_THE_WORDS = 1.5
_WEIGHT_OF_THE_GLOSSES = 0.4
"""Of the base's votes, against 1 for a translation's. Glosses repeat what the links have said."""
_LEAST_GAIN_BY_GLOSSES = 0.05
"""In agreement. Less may be chance in a trial, and is not worth reading each sentence twice."""
_AGREEMENT_OF_A_READER = 0.2
"""A base that finds fewer of the carried arcs cannot read the language, even if no gloss helps."""
_NOTHING_TO_LEARN = Example(Sentence.from_words(["."]), (0.0,))
"""AllenNLP needs an example, and this one leaves every weight as it is."""


@dataclass(frozen=True, kw_only=True)
class AutoSettings:
    words: int = 60_000
    """Of the language's text that get trees."""
    pivots: int = 2
    """Languages of a shared text that vote, beside English and those of the user's own texts."""
    code_mixing: bool = True
    """Whether the encoder may read translations in place of the words that it does not know."""

    def __post_init__(self) -> None:
        check_range("words", self.words, 1)
        check_range("pivots", self.pivots, 0)


@dataclass(frozen=True)
class _Lesson:
    examples: list[Example]
    glossary: dict[str, str]
    method: list[str]
    signs: dict[str, float] = field(default_factory=dict)
    """From which accuracy is estimated."""


def auto_training_set(found: Survey, read: Reader, settings: AutoSettings) -> TrainingSet:
    language, materials = found.segmenter.language, found.materials
    pivots = _aligned(materials)
    text = choose_sentences(pivots, settings.words)
    if sum(map(len, text)) >= min(_FEWEST_WORDS, settings.words):
        lesson = _from_translations(text, pivots, language, materials, read, settings)
    else:
        if materials.pairs:
            logger.warning(
                "Your parallel text is too small to learn from: it has %d usable words, and %d are "
                "needed. Add more with `cmtb data add --bitext`.",
                sum(map(len, text)),
                _FEWEST_WORDS,
            )
        lesson = _from_word_list([*materials.text, *text], language, materials, read, settings)
    for line in lesson.method:
        logger.info("%s", line)
    report = {"resources": materials.used, "method": lesson.method, "signs": lesson.signs}
    card = {"segmenter": found.segmenter.to_json(), "report": report}
    return TrainingSet(lesson.examples, Extras(glossary=lesson.glossary, card=card))


def _aligned(materials: Materials) -> list[Pivot]:
    entries = [SentencePair(tuple(a.split()), tuple(b.split())) for a, b in materials.entries]
    return [
        Pivot.aligned(code, pairs, entries if code == USUAL_PIVOT else ())
        for code, pairs in materials.pairs.items()
        if any(map(is_alignable, pairs))
    ]


def _from_translations(
    text: Sequence[Words],
    pivots: Sequence[Pivot],
    language: str,
    materials: Materials,
    read: Reader,
    settings: AutoSettings,
) -> _Lesson:
    ballots = collect_ballots(text, pivots, read)
    partial = projected(text, ballots)
    trials = list(try_readings(partial, language, pivots, materials.entries, read))
    plain, best = trials[0], max(trials, key=lambda trial: trial.agreement)
    if best.agreement < plain.agreement + _LEAST_GAIN_BY_GLOSSES:
        best = plain
    # The base's word counts in full where no gloss improves its reading, and else soon fades.
    trust = (plain.agreement / max(best.agreement, _AGREEMENT_OF_A_READER)) ** 4
    voters, glossary = [Voter({}, _WEIGHT_OF_THE_WORDS * trust)], {}
    names = ", ".join(display_name(pivot.language) for pivot in pivots)
    method = [f"Trees for {sum(map(len, text)):,} words were carried over from {names}."]
    if best.pivot and settings.code_mixing:
        glossary = glossaries(pivots, materials.entries)[best.pivot]
        voters.append(Voter(glossary, _WEIGHT_OF_THE_GLOSSES))
        method.append(
            f"The encoder also reads {len(glossary):,} words in {display_name(best.pivot)}. "
            f"So the base finds {best.agreement:.0%} of the carried arcs, and not "
            f"{plain.agreement:.0%}."
        )
    signs = {
        "confidence": best.confidence,
        "agreement": best.agreement,
        "plain_confidence": plain.confidence,
        "plain_agreement": plain.agreement,
        "support": fmean(weight for example in partial for weight in example.weights or ()),
    }
    return _Lesson(completed(text, ballots, voters, language, read), glossary, method, signs)


def _from_word_list(
    text: Sequence[Words], language: str, materials: Materials, read: Reader, settings: AutoSettings
) -> _Lesson:
    """Learning from the base's own parses of plain text gains nothing, so it is not done."""
    glossary = make_glossary([], materials.entries) if settings.code_mixing else {}
    method, signs = ["The base is kept as it is, for lack of parallel text."], {}
    if text:
        signs["plain_confidence"] = try_on_text(text, language, {}, read)
        if glossary and try_on_text(text, language, glossary, read) < signs["plain_confidence"]:
            glossary = {}
            method.append("The word list is not used: the base is surer of your text without it.")
    elif glossary:
        logger.warning(
            "A word list can cost accuracy in a language that the encoder knows. To have it tried "
            "first, add some text with `cmtb data add --text`."
        )
    if glossary:
        method.append(f"The encoder also reads {len(glossary):,} words in English.")
    return _Lesson([_NOTHING_TO_LEARN], glossary, method, signs)
