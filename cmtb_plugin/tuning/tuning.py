"""Teaching a trained parser the user's trees."""

import logging
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.evaluation.bootstrap import Change, changes
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.columns import untagged
from cmtb_plugin.parsing.engine import Engine, Inventory
from cmtb_plugin.tuning.affixes import learn_affixes
from cmtb_plugin.tuning.calibration import Calibration
from cmtb_plugin.tuning.card import taught_card
from cmtb_plugin.tuning.corrections import Corrections, sentence_key, size_of
from cmtb_plugin.tuning.holding_out import folds
from cmtb_plugin.tuning.schedule import Schedule
from cmtb_plugin.voting.training_set import Example

logger = logging.getLogger(__name__)

_FEWEST_TO_CALIBRATE = 50
"""Arcs. With fewer, the start's temperatures stay."""
_MOST_REPEATS = 10


class Learner(Protocol):
    """A trained parser, and a copy that has room for all that the user's trees have."""

    @property
    def start(self) -> Engine: ...

    @property
    def model(self) -> Engine: ...

    def set_card(self, card: Card) -> None: ...

    def fit(self, examples: Sequence[Example], schedule: Schedule, description: str) -> None:
        """Always from the start's weights."""

    def remembering(self) -> AbstractContextManager[object]:
        """Meanwhile, each sentence passes through a pretrained encoder only once."""


@dataclass(frozen=True)
class Tuning:
    held_out: list[Sentence]
    scores: dict[str, Change]
    """On the held-out sentences, by models that had not learnt from them."""
    learnt: dict[str, list[str]]
    """The tags, labels and features that the start did not have."""
    unused_labels: list[str]

    def lessons(self) -> Iterator[str]:
        lists = {f"New {kind}": names for kind, names in self.learnt.items()}
        lists["Subtypes that are not written"] = self.unused_labels
        for title, names in lists.items():
            if names:
                yield textwrap.fill(f"{title}: {', '.join(names)}.", 100, subsequent_indent="  ")

    def table(self) -> Iterator[str]:
        if not self.scores:
            yield "There are too few new trees to hold any out, so there are no scores."
            return
        yield f"Held out: {size_of(self.held_out)}."
        yield f"{'':<6}{'Before':>7}{'After':>7}{'Gain':>7}  95% interval"
        for name, (before, after, interval) in self.scores.items():
            ends = f"{interval[0]:+.1f} to {interval[1]:+.1f}" if interval else "-"
            yield f"{name:<6}{before:>7.1f}{after:>7.1f}{after - before:>+7.1f}  {ends}"
        main = self.scores.get("LAS") or self.scores["UAS"]
        if not main.is_clear:
            yield "These are too few sentences to tell which model parses better."
        elif main.after < main.before:
            yield "The new model parses worse. `cmtb review` may find slips in the trees."


def tune(
    learner: Learner,
    corrections: Corrections,
    hold_out: bool = True,
    seed: int = 1,
    schedule: Schedule = Schedule(),  # noqa: B008
) -> Tuning:
    """Trial models, each without some of the trees, give the scores and the temperatures.

    In the end the learner's model has learnt from all the trees, in the same way.
    """
    start, model = learner.start, learner.model
    language, has_tagger = model.language, start.inventory.has_tagger
    _warn_of_missing(start.card, corrections)
    card = taught_card(start, corrections, language, model.inventory)
    learner.set_card(card)
    trials = list(folds(corrections.checked, set(start.card.corrected), seed)) if hold_out else []
    held_out = [tree for fold in trials for tree in fold]
    after, calibration = [], Calibration()
    with learner.remembering():
        examples = _examples(start, corrections, language)
        # Without a tagger, only the grown model can read tags that are new.
        before = _parses(start if has_tagger else model, held_out, language)
        for number, fold in enumerate(trials, 1):
            keys = set(map(sentence_key, fold))
            others = [example for example in examples if sentence_key(example.sentence) not in keys]
            learner.fit(others, schedule, f"trial {number} of {len(trials)}")
            after += _parses(model, fold, language)
            calibration.add(model, fold, language)
        if examples:
            learner.fit(examples, schedule, "tuning")
    scores = changes(held_out, before, after) if trials else {}
    if not has_tagger:
        scores.pop("UPOS", None)
    if calibration.arcs >= _FEWEST_TO_CALIBRATE:
        of_arcs, of_labels = calibration.temperatures()
        card = replace(card, arc_temperature=of_arcs, label_temperature=of_labels)
    affixes = learn_affixes(corrections.examples, card.affixes)
    line = _line(corrections, held_out, scores)
    learner.set_card(replace(card, affixes=affixes, report=card.report | {"tuning": line}))
    return Tuning(held_out, scores, _learnt(start.inventory, model.inventory), card.unused_labels)


def missing_from(corrections: Corrections, card: Card) -> int:
    """How many sentences the model has learnt from that are not among these."""
    return len(set(card.corrected).difference(map(sentence_key, corrections.sentences)))


def _warn_of_missing(card: Card, corrections: Corrections) -> None:
    if missing := missing_from(corrections, card):
        logger.warning(
            "The model has learnt from %d corrected sentences that are not among these, and may "
            "forget some of that. It is best to give all your trees in each round.",
            missing,
        )


def _examples(start: Engine, corrections: Corrections, language: str) -> list[Example]:
    """Those that teach the network something. Checked trees fill half of a pass, if they can."""
    checked = [x for x in map(Example.of, corrections.checked) if taught_words(x)]
    changed = [x for x in corrections.changed if taught_words(x)]
    sizes = [sum(len(example.sentence) for example in own) for own in (checked, changed)]
    repeats = min(max(round(sizes[1] / max(sizes[0], 1)), 1), _MOST_REPEATS)
    examples = [example._replace(repeats=repeats) for example in checked] + changed
    return _with_stand_ins(start, examples, language)


def taught_words(example: Example) -> int:
    sentence, weights = example.sentence, example.weights
    return sum(
        bool(sentence.heads[word] is not None and weights.arcs[word])
        or bool(sentence.tags[word] != BLANK and weights.tags[word])
        or bool(weights.features[word])
        for word in range(len(sentence))
    )


def _with_stand_ins(start: Engine, examples: list[Example], language: str) -> list[Example]:
    """Where no tree has arcs, or none has features, the start's own keep those from decaying."""
    lacks_arcs = all(set(example.sentence.heads) == {None} for example in examples)
    lacks_features = bool(start.inventory.features) and not any(
        any(example.weights.features) for example in examples
    )
    if not (lacks_arcs or lacks_features):
        return examples
    filled, parses = [], parse_all(start, [x.sentence for x in examples], language, False)
    for (sentence, weights, repeats), own in zip(examples, parses, strict=True):
        ones = (1.0,) * len(sentence)
        if lacks_arcs:
            sentence = replace(sentence, heads=own.heads, labels=own.labels)
            weights = weights._replace(arcs=ones)
        if lacks_features:
            sentence = replace(sentence, features=own.features)
            weights = weights._replace(features=ones)
        filled.append(Example(sentence, weights, repeats))
    return filled


def _parses(engine: Engine, gold: Sequence[Sentence], language: str) -> list[Tree]:
    inventory = engine.inventory
    bare = [untagged(tree, inventory) if inventory.has_tagger else tree for tree in gold]
    return parse_all(engine, bare, language, False)


def _learnt(old: Inventory, new: Inventory) -> dict[str, list[str]]:
    kinds = ("tags", "labels", "features")
    found = {kind: sorted(set(getattr(new, kind)) - set(getattr(old, kind))) for kind in kinds}
    return {kind: names for kind, names in found.items() if names}


def _line(corrections: Corrections, held_out: Sequence[Sentence], scores: dict[str, Change]) -> str:
    line = f"Tuned on {corrections}."
    if las := scores.get("LAS"):
        line += f" LAS went from {las.before:.1f} to {las.after:.1f} on {len(held_out):,} held out"
        line += "." if las.is_clear else ", which are too few to tell."
    return line
