"""The training set of `cmtb.auto`, from all that a language has and a base that parses others."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cmtb_plugin.catalogue.scripts import scripts_in
from cmtb_plugin.corpus.glosses import gloss_of
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.data.sources import first_words
from cmtb_plugin.lexicon.glosser import Glosser
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.parsing.glossed_columns import from_corpus
from cmtb_plugin.voting.choosing import best_linked, sampled
from cmtb_plugin.voting.first_round import Round, first_round
from cmtb_plugin.voting.glossary import glossaries
from cmtb_plugin.voting.models import Base
from cmtb_plugin.voting.pivots import Pivot
from cmtb_plugin.voting.second_round import Panel, second_round, with_labelled_trees
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Attachments, Example, TrainingSet, Weights
from cmtb_plugin.voting.vectors import spelling_table

logger = logging.getLogger(__name__)

_FEWEST_TRANSLATED_WORDS = 2_000
"""With fewer, links are mostly wrong."""
_LONGEST_GLOSSED = 200
_FOLDS_OF_THE_GLOSSER = 5
_NOTHING_TO_LEARN = Example(Sentence.from_words(["."]), Weights((0.0,), (0.0,), (0.0,)))
"""AllenNLP needs an example, and this one leaves every weight as it is."""


def auto_training_set(
    data: LanguageData, base: Base, settings: AutoSettings, own_trees: Sequence[Sentence] = ()
) -> TrainingSet:
    """The user's `own_trees` only judge the model-labelled ones. They are learnt afterwards."""
    pivots = [
        Pivot.aligned(code, data.pairs.get(code, ()), data.entries.get(code, ()))
        for code in data.pairs | data.entries
    ]
    first = _first_round(pivots, data, base, settings)
    _report(first.method)
    labelled = _labelled(data, own_trees)
    text = [*data.text, *(words for pivot in pivots for words in pivot.linked)]
    text += [sentence.words for sentence in (*data.glossed, *labelled)]
    examples, method, evidence, spelling = first.examples, first.method, first.evidence, None
    if examples or labelled:
        spelling = spelling_table(text) if settings.vectors else None
    if labelled or (examples and settings.quick_models):
        panel, trusted, trust = (
            Panel.taught(first, data.language, spelling, base, settings),
            [],
            0.0,
        )
        if labelled:
            panel, trusted, found, line = with_labelled_trees(panel, labelled, own_trees)
            trust = (found.arcs + found.tags) / 2
            evidence = evidence | {"trust": trust, "labelled_agreement": found.arc_agreement}
            method = [*method, *_report([line])]
        if examples or trusted:
            taken = {example.sentence.words for example in trusted}
            kept = [example for example in examples if example.sentence.words not in taken]
            taken.update(example.sentence.words for example in kept)
            room = settings.words + settings.more_words - sum(map(len, taken))
            more = list(map(Sentence.from_words, sampled([data.text, text], taken, room)))
            weight = settings.first_round_weight * (1 - trust / 2)
            examples = second_round(kept, more, panel, weight)
            words = sum(len(example.sentence) for example in examples)
            method = [*method, *_report([f"Quick models have voted on {words:,} words."])]
            repeats = max(round(settings.labelled_repeats * trust), 1)
            examples += [example._replace(repeats=repeats) for example in trusted]
    if first.view.gloss_table is not None:
        examples = [*examples, *_with_guessed_glosses(examples, data)]
    if not examples:
        examples, spelling = [_NOTHING_TO_LEARN], None
        method = [*method, *_report(["The base is kept as it is."])]
    report = {"resources": data.used, "method": method, "signs": evidence}
    card: dict[str, Any] = {
        "segmenter": data.segmenter.to_json(),
        "scripts": scripts_in(word for words in text for word in words),
        "report": report | ({"labellers": data.labellers} if labelled else {}),
    }
    if data.glossed:
        card["glosses"] = from_corpus(data.glossed, data.gloss_table)
    return TrainingSet(examples, Attachments(view=first.view, spelling=spelling, card=card))


def _first_round(
    pivots: Sequence[Pivot], data: LanguageData, base: Base, settings: AutoSettings
) -> Round:
    fitting = (sentence for sentence in data.glossed if len(sentence) <= _LONGEST_GLOSSED)
    glossed = list(map(_bare, first_words(fitting, settings.words)))
    translated = best_linked(pivots, settings.words)
    if (words := sum(map(len, translated))) < min(_FEWEST_TRANSLATED_WORDS, settings.words):
        if words:
            logger.warning(
                "Your parallel text is too small to learn from: it has %d usable words, and %d are "
                "needed. Add more with `cmtb data add --bitext`.",
                words,
                _FEWEST_TRANSLATED_WORDS,
            )
        pivots = [replace(pivot, linked={}) for pivot in pivots]
        if not glossed:
            text = [*data.text, *translated, *(tree.words for tree in data.model_labelled)]
            return _without_translations(text, pivots, data, base, settings)
        translated = []
    sentences = list(map(Sentence.from_words, translated))
    return first_round(sentences, glossed, pivots, data, base, settings)


def _without_translations(
    text: Sequence[Words],
    pivots: Sequence[Pivot],
    data: LanguageData,
    base: Base,
    settings: AutoSettings,
) -> Round:
    """The base's own parses of plain text teach it nothing, unless a word list improves them."""
    if not (chosen := sampled([text], (), settings.words // 2)):
        glossary = max(glossaries(pivots).values(), key=len, default={})
        if not (glossary and settings.code_mixing):
            return Round([], View())
        logger.warning(
            "A word list can cost accuracy in a language that the encoder knows. To have it tried "
            "first, add some text with `cmtb data add --text`."
        )
        method = [f"The encoder also reads {len(glossary):,} words through the word list."]
        return Round([], View(glossary=glossary), method=method)
    sentences = list(map(Sentence.from_words, chosen))
    found = first_round(sentences[:100], [], pivots, data, base, settings)
    if not found.view.glossary:
        return replace(found, examples=[])
    return first_round(sentences, [], pivots, data, base, settings)


def _labelled(data: LanguageData, own_trees: Sequence[Sentence]) -> list[Sentence]:
    """Where the user has a tree of the same sentence, that wins."""
    own = {_letters(tree) for tree in own_trees}
    glossed = {sentence.words: sentence for sentence in data.glossed}
    return [
        replace(tree, misc=_bare(glossed.get(tree.words, tree)).misc, other_lines=())
        for tree in data.model_labelled
        if _letters(tree) not in own and len(tree) <= _LONGEST_GLOSSED
    ]


def _letters(sentence: Sentence) -> str:
    return "".join("".join(sentence.words).split())


def _bare(sentence: Sentence) -> Sentence:
    """With its glosses and translations, and nothing that a voter could take for a vote."""
    glosses = (gloss_of(sentence, index) for index in range(len(sentence)))
    return replace(
        Sentence.from_words(sentence.words),
        misc=tuple(f"Gloss={gloss}" if gloss else BLANK for gloss in glosses),
        other_lines=tuple(x for x in sentence.other_lines if x[1].startswith("# text_")),
    )


def _with_guessed_glosses(examples: Sequence[Example], data: LanguageData) -> list[Example]:
    """The glossed sentences again, as a glosser that has not seen them would gloss them.

    So the parser learns how far to believe the guesses that it gets for plain text.
    """
    glossed = [own for own in examples if set(own.sentence.misc) != {BLANK}]
    found = []
    for fold in range(_FOLDS_OF_THE_GLOSSER):
        part = glossed[fold::_FOLDS_OF_THE_GLOSSER]
        held_out = {example.sentence.words for example in part}
        others = [sentence for sentence in data.glossed if sentence.words not in held_out]
        glosser = Glosser.learn(others, data.gloss_table)
        for example in part:
            guesses = [glosser.gloss(w) or w.replace("|", "/") for w in example.sentence.words]
            found.append(example._replace(sentence=example.sentence.with_misc("Gloss", guesses)))
    return found


def _report(lines: list[str]) -> list[str]:
    for line in lines:
        logger.info("%s", line)
    return lines
