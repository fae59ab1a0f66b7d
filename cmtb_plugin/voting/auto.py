"""The training set of `cmtb.auto`, from all that a language has and a base that parses others."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from cmtb_plugin.catalogue.scripts import scripts_in
from cmtb_plugin.corpus.letters import letters_of
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.kinds.parallel import FEWEST_WORDS
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.data.sources import first_words
from cmtb_plugin.parsing.features import learn_feature_tags
from cmtb_plugin.parsing.glossed_columns import from_corpus
from cmtb_plugin.parsing.lemmas import learn_lemmas
from cmtb_plugin.voting.choosing import best_linked, sampled
from cmtb_plugin.voting.first_round import Round, translated_round, word_list_round
from cmtb_plugin.voting.glossed_round import glossed_round
from cmtb_plugin.voting.glossed_text import only_glossed, with_guessed_glosses
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.panel import Panel, with_labelled_trees
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Attachments, Example, TrainingSet, Weights
from cmtb_plugin.voting.vectors import spelling_table

logger = logging.getLogger(__name__)

_LONGEST = 200
"""Of a glossed or labelled sentence. A longer one is a whole text that nobody has divided."""
_WORDS_FOR_NO_GLOSSARY = 40_000
"""So many elected trees teach what the glossary knows, and its errors are not carried on."""
_WEAK_AND_FIRM_SUPPORT = 0.42, 0.6
"""The mean share of the vote that the first round's arcs have."""
_TRUST_FOR_LEMMAS_AND_FEATURES = 0.75
"""No other voter has a say in these, so they are taken whole or not at all."""
_NOTHING_TO_LEARN = Example(Sentence.from_words(["."]), Weights((0.0,), (0.0,), (0.0,)))
"""AllenNLP needs an example, and this one leaves every weight as it is."""


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Votes are millions of small tuples with no cycle, which the collector would keep scanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def auto_training_set(
    data: LanguageData, base: Base, settings: AutoSettings, own_trees: Sequence[Sentence] = ()
) -> TrainingSet:
    """The user's `own_trees` only judge the model-labelled ones. They are learnt afterwards."""
    pivots = [
        Pivot.aligned(code, data.pairs.get(code, ()), data.entries.get(code, ()))
        for code in data.pairs | data.entries
    ]
    labelled = _labelled(data, own_trees)
    text = [*data.text, *(words for pivot in pivots for words in pivot.linked)]
    text += [sentence.words for sentence in (*data.glossed, *labelled)]
    found = _first_round(text, pivots, data, base, settings)
    _say(found.method)
    spelling = spelling_table(text) if settings.vectors and (found.examples or labelled) else None
    if labelled or (found.examples and settings.quick_models):
        said = len(found.method)
        found = _second_round(found, labelled, own_trees, text, spelling, data, base, settings)
        _say(found.method[said:])
    examples, method = found.examples, found.method
    if found.view.gloss_table is not None:
        examples = [*examples, *with_guessed_glosses(examples, data)]
    if not examples:
        examples, spelling = [_NOTHING_TO_LEARN], None
        method = [*method, *_say(["The base is kept as it is."])]
    report = {"resources": data.used, "method": method, "signs": found.evidence}
    card: dict[str, Any] = {
        "segmenter": data.segmenter.to_json(),
        "scripts": scripts_in(word for words in text for word in words),
        "glosses": from_corpus(data.glossed, data.gloss_table) if data.glossed else None,
        "report": report | ({"labellers": data.labellers} if labelled else {}),
    }
    if found.evidence.get("trust", 0) >= _TRUST_FOR_LEMMAS_AND_FEATURES:
        card["lemmas"] = learn_lemmas(labelled)
        card["feature_tags"] = learn_feature_tags(labelled) or None
    kept = settings.kept * _claim_of_the_base(found)
    attachments = Attachments(view=found.view, spelling=spelling, kept=kept, card=card)
    return TrainingSet(examples, attachments)


def _claim_of_the_base(found: Round) -> float:
    """From 0 to 1: the better it reads the language, and the weaker the new trees, the more."""
    support = found.evidence.get("support", found.evidence.get("glossed_support", 1))
    weakness = float(np.interp(support, _WEAK_AND_FIRM_SUPPORT, (1, 0.5)))
    return found.trust_in_words**0.5 * weakness * (1 - found.evidence.get("trust", 0))


def _first_round(
    text: Sequence[Words],
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    rounds = []
    translated = best_linked(pivots, settings.words)
    if (words := sum(map(len, translated))) >= min(FEWEST_WORDS, settings.words):
        rounds.append(translated_round(translated, pivots, data, base, settings))
    elif words:
        logger.warning(
            "Your parallel text is too small to learn from: it has %d usable words, and %d are "
            "needed. Add more with `cmtb data add --bitext`.",
            words,
            FEWEST_WORDS,
        )
    if fitting := [sentence for sentence in data.glossed if len(sentence) <= _LONGEST]:
        glossed = list(map(only_glossed, first_words(fitting, settings.words)))
        rounds.append(glossed_round(glossed, data, base, settings))
    if not rounds:
        lists = [replace(pivot, linked={}) for pivot in pivots]
        return word_list_round(text, lists, data, base, settings)
    return rounds[0].joined(rounds[1]) if rounds[1:] else rounds[0]


def _second_round(
    first: Round,
    labelled: Sequence[Sentence],
    own_trees: Sequence[Sentence],
    text: Sequence[Words],
    spelling: np.ndarray | None,
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    """Quick models learn from the first round and the labelled trees, and vote on more text."""
    panel = Panel.taught(first, data.language, spelling, base, settings)
    trusted: list[Example] = []
    trust, method, evidence = 0.0, first.method, first.evidence
    if labelled:
        panel, trusted, measured, finding = with_labelled_trees(panel, labelled, own_trees)
        trust, method = (measured.arcs + measured.tags) / 2, [*method, finding]
        size = sum(len(example.sentence) for example in trusted)
        evidence = evidence | {"trust": trust, "labelled_words": size}
    if not (first.examples or trusted):
        return replace(first, method=method)
    taken = {example.sentence.words for example in trusted}
    kept = [example for example in first.examples if example.sentence.words not in taken]
    taken.update(example.sentence.words for example in kept)
    room = settings.words + settings.more_words - sum(map(len, taken))
    more = list(map(Sentence.from_words, sampled([data.text, text], taken, room)))
    examples = panel.elect(kept, more, settings.first_round_weight * (1 - trust / 2))
    words = sum(len(example.sentence) for example in examples)
    repeats = max(round(settings.labelled_repeats * trust), 1)
    return replace(
        first,
        view=replace(first.view, glossary={}) if words >= _WORDS_FOR_NO_GLOSSARY else first.view,
        examples=[*examples, *(example._replace(repeats=repeats) for example in trusted)],
        method=[*method, f"Quick models have voted on {words:,} words."],
        evidence=evidence,
    )


def _labelled(data: LanguageData, own_trees: Sequence[Sentence]) -> list[Sentence]:
    """With their glosses. Where the user has a tree of the same sentence, that wins."""
    own = set(map(letters_of, own_trees))
    glossed = {sentence.words: sentence for sentence in data.glossed}
    return [
        replace(tree, misc=only_glossed(glossed.get(tree.words, tree)).misc, other_lines=())
        for tree in data.model_labelled
        if letters_of(tree) not in own and len(tree) <= _LONGEST
    ]


def _say(lines: list[str]) -> list[str]:
    for line in lines:
        logger.info("%s", line)
    return lines
