"""Teaching a trained parser the user's trees."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cmtb_plugin.catalogue.languages import check_language, same_language
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.parser.archive import Loaded
from cmtb_plugin.parser.tunable import Tunable, remembering
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.columns import untagged
from cmtb_plugin.parsing.engine import Engine, Inventory
from cmtb_plugin.tuning.calibration import Calibration
from cmtb_plugin.tuning.corrections import (
    labels_of,
    sentence_key,
    size_of,
    unused_subtypes,
)
from cmtb_plugin.tuning.fitting import Schedule
from cmtb_plugin.tuning.holding_out import Change, changes, counts_of, folds
from cmtb_plugin.tuning.lessons import taught_card

logger = logging.getLogger(__name__)

_FEWEST_TO_CALIBRATE = 50
"""Arcs. With fewer, the start's temperatures stay."""


@dataclass(frozen=True)
class Tuning:
    tuned: Tunable
    held_out: list[Sentence]
    scores: dict[str, Change]
    """On the held-out sentences, by models that had not learnt from them."""
    learnt: dict[str, list[str]]
    """The tags, labels and features that the start did not have."""


def tune(
    start: Loaded,
    trees: Sequence[Sentence],
    language: str | None = None,
    hold_out: bool = True,
    seed: int = 1,
    schedule: Schedule = Schedule(),  # noqa: B008
) -> Tuning:
    """Trial models, each without some of the trees, give the scores and the temperatures.

    The model that is returned has then learnt from all the trees, in the same way.
    """
    language = check_language(language or start.model.language)
    tuned = Tunable(start, trees, language, seed)
    model, inventory = tuned.model, start.model.inventory
    old_card = start.model.card
    if not same_language(language, start.model.language):
        old_card = Card(report=old_card.report)
    _warn_of_missing(old_card, trees)
    used = labels_of(trees)
    if old_card.corrected:
        used |= set(inventory.labels) - set(old_card.unused_labels)
    model.card = replace(
        taught_card(old_card, trees, language),
        unused_labels=unused_subtypes(model.inventory.labels, used),
    )
    held_out: list[Sentence] = []
    after, calibration = [], Calibration()
    with remembering(start.model), remembering(model):
        lessons = _with_features(start.model, trees, language)
        trials = list(folds(lessons, set(old_card.corrected), seed)) if hold_out else []
        # Without a tagger, only the grown model can read tags that are new.
        untuned = start.model if inventory.has_tagger else model
        before = [_counts(untuned, fold.held_out, language) for fold in trials]
        for number, fold in enumerate(trials, 1):
            tuned.fit(fold.training, schedule, f"trial {number} of {len(trials)}")
            after.append(_counts(model, fold.held_out, language))
            calibration.add(model, fold.held_out, language)
            held_out += fold.held_out
        tuned.fit(lessons, schedule, "tuning")
    scores = changes(np.concatenate(before), np.concatenate(after)) if trials else {}
    if not inventory.has_tagger:
        scores.pop("UPOS", None)
    card = model.card
    if calibration.arcs >= _FEWEST_TO_CALIBRATE:
        of_arcs, of_labels = calibration.temperatures()
        card = replace(card, arc_temperature=of_arcs, label_temperature=of_labels)
    model.card = replace(card, report=card.report | {"tuning": _line(trees, held_out, scores)})
    return Tuning(tuned, held_out, scores, _learnt(inventory, model.inventory))


def _warn_of_missing(card: Card, trees: Sequence[Sentence]) -> None:
    if missing := set(card.corrected).difference(map(sentence_key, trees)):
        logger.warning(
            "The model has learnt from %d corrected sentences that are not among these, and may "
            "forget some of that. It is best to tune the first model on all your trees.",
            len(missing),
        )


def _with_features(start: Engine, trees: Sequence[Sentence], language: str) -> Sequence[Sentence]:
    """If the trees have no features, the start's own stand in, so that they do not decay."""
    if not start.inventory.features or any(set(tree.features) != {BLANK} for tree in trees):
        return trees
    parsed = parse_all(start, trees, language, False)
    return [replace(tree, features=own.features) for tree, own in zip(trees, parsed, strict=True)]


def _counts(engine: Engine, gold: Sequence[Sentence], language: str) -> np.ndarray:
    inventory = engine.inventory
    bare = [untagged(tree, inventory) for tree in gold] if inventory.has_tagger else gold
    return counts_of(gold, parse_all(engine, bare, language, False))


def _learnt(old: Inventory, new: Inventory) -> dict[str, list[str]]:
    kinds = ("tags", "labels", "features")
    found = {kind: sorted(set(getattr(new, kind)) - set(getattr(old, kind))) for kind in kinds}
    return {kind: names for kind, names in found.items() if names}


def _line(
    trees: Sequence[Sentence], held_out: Sequence[Sentence], scores: dict[str, Change]
) -> str:
    line = f"Tuned on {size_of(trees)}."
    if las := scores.get("LAS"):
        line += f" LAS went from {las.before:.1f} to {las.after:.1f} on {len(held_out):,} held out"
        line += "." if las.is_clear else ", which are too few to tell."
    return line
