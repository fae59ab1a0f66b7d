"""What is wrong in a user's trees: the validator's errors, and the arcs that a model disputes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cmtb_plugin.annotation.validating import Problem, validate
from cmtb_plugin.corpus.authorship import authors_of, emptied, has_record
from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.arcs import Arcs
from cmtb_plugin.parsing.batch import MAX_WORDS, Batch
from cmtb_plugin.parsing.batching import batches
from cmtb_plugin.parsing.columns import untagged
from cmtb_plugin.parsing.constraints import given_heads
from cmtb_plugin.parsing.decoding import decode
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.parsing.labels import Labels

_HIGHEST_ODDS = 1e9
_LOWEST_ODDS = 1.05
"""Scores vary a little with the batch and the device."""


class Dispute(NamedTuple):
    odds: float
    """How many times as likely the model finds its own head or label as the user's."""
    sentence: Sentence
    word: int
    """Counted from 0."""
    head: int
    label: str
    """What the model would write."""


def errors(engine: Engine, trees: Sequence[Sentence], language: str) -> list[Problem]:
    """Those of levels 1 to 3. The model fills a partial tree's gaps, which are then no errors."""
    filled = list(trees)
    partial = [
        place
        for place, tree in enumerate(trees)
        if (None in tree.heads or BLANK in tree.labels + tree.tags) and _can_be_parsed(tree)
    ]
    for places, batch in batches([trees[place] for place in partial], language):
        parses = decode(engine, batch, engine.score(batch), keep=True)
        for place, parse in zip(map(partial.__getitem__, places), parses, strict=True):
            columns = {x: getattr(parse, x) for x in ("heads", "labels", "tags", "features")}
            filled[place] = replace(trees[place], **columns)
    return [problem for problem in validate(filled) if problem.is_error]


def disputes(engine: Engine, trees: Sequence[Sentence], language: str) -> list[Dispute]:
    """The firmest first. The trees may be partial; those whose arcs fit no tree are passed over.

    A parse has tags that the model may or may not have been handed. So an arc is disputed only if
    the model objects to it both with and without them, and never in a parse of its own.
    """
    trees = list(filter(_can_be_parsed, trees))
    has_tagger = engine.inventory.has_tagger
    found = _disputes(engine, list(map(_as_handed, trees)) if has_tagger else trees, language)
    if has_tagger:
        doubted = sorted({place for place, _ in found})
        bare = [untagged(trees[place], engine.inventory) for place in doubted]
        again = {(doubted[place], word) for place, word in _disputes(engine, bare, language)}
        found = {key: dispute for key, dispute in found.items() if key in again}
    own = (dispute._replace(sentence=trees[key[0]]) for key, dispute in sorted(found.items()))
    return sorted(own, key=lambda dispute: -dispute.odds)


def _can_be_parsed(sentence: Sentence) -> bool:
    try:
        given_heads(sentence)
    except CmtbError:
        return False
    return len(sentence) <= MAX_WORDS


def _as_handed(sentence: Sentence) -> Sentence:
    """Without the tags and features that a model wrote."""
    if not has_record(sentence):
        return sentence
    authors = authors_of(sentence)
    return emptied(sentence, {column: authors[column] for column in ("tags", "features")})


def _disputes(
    engine: Engine, trees: Sequence[Sentence], language: str
) -> dict[tuple[int, int], Dispute]:
    """By the place of the sentence, and of the word in it."""
    return {
        (places[place], dispute.word): dispute
        for places, batch in batches(trees, language)
        for place, dispute in _in_batch(engine, batch)
    }


def _in_batch(engine: Engine, batch: Batch) -> Iterator[tuple[int, Dispute]]:
    card, labels, scores = engine.card, Labels(engine), engine.score(batch)
    own = Arcs(engine, batch, scores)
    pairs = zip(batch.column("heads"), own.heads, strict=True)
    heads = np.array([guess if head is None else head for head, guess in pairs])
    against_heads = _odds(own.head_scores, own.heads, heads, card.arc_temperature)
    # A label is judged under the user's head, against the one that the model would write there.
    label_scores = labels.scores(scores, heads)
    written, given = labels.nearest(own.labels), labels.nearest(batch.column("labels"))
    best = np.where((heads == own.heads) & (written >= 0), written, label_scores.argmax(axis=1))
    against_labels = _odds(label_scores, best, given, card.label_temperature)
    against_labels[given < 0] = _HIGHEST_ODDS
    for word, (place, index) in enumerate(np.argwhere(batch.is_word).tolist()):
        sentence = batch.sentences[place]
        label, head, own_head = sentence.labels[index], int(heads[word]), int(own.heads[word])
        if (head, label) == (own_head, own.labels[word]):
            continue
        # A label that the model lacks is a slip only if UD lacks it too.
        is_judged = given[word] >= 0 or universal_label(label) not in {BLANK, *UNIVERSAL_LABELS}
        of_head, of_label = float(against_heads[word]), float(against_labels[word]) * is_judged
        if of_head >= max(of_label, _LOWEST_ODDS):
            yield place, Dispute(of_head, sentence, index, own_head, own.labels[word])
        elif of_label >= _LOWEST_ODDS:
            yield place, Dispute(of_label, sentence, index, head, labels.names[best[word]])


def _odds(scores: np.ndarray, own: np.ndarray, given: np.ndarray, temperature: float) -> np.ndarray:
    """A ratio finds more slips than a difference: where the model errs, the truth comes close."""
    words = np.arange(len(scores))
    lead = (scores[words, own] - scores[words, given]).astype(np.float64) / temperature
    return np.exp(np.minimum(lead, np.log(_HIGHEST_ODDS)))
