"""The arcs of a user's trees that a model disputes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.batching import batches
from cmtb_plugin.parsing.decoding import best_arcs
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.parsing.labels import Labels

_HIGHEST_ODDS = 1e9


class Dispute(NamedTuple):
    odds: float
    """How many times as likely the model finds its own head or label as the user's."""
    sentence: Sentence
    word: int
    """Counted from 0."""
    head: int
    label: str
    """What the model would write."""


def disputes(engine: Engine, trees: Sequence[Sentence], language: str) -> list[Dispute]:
    """The firmest first. The trees may be partial, but their heads must be words of theirs."""
    found = [
        dispute for _, batch in batches(trees, language) for dispute in _in_batch(engine, batch)
    ]
    return sorted(found, key=lambda dispute: -dispute.odds)


def _in_batch(engine: Engine, batch: Batch) -> Iterator[Dispute]:
    card, labels, scores = engine.card, Labels(engine), engine.score(batch)
    own = best_arcs(engine, batch, scores)
    pairs = zip(batch.column("heads"), own.heads, strict=True)
    heads = np.array([guess if head is None else head for head, guess in pairs])
    against_heads = _odds(own.head_scores, own.heads, heads, card.arc_temperature)
    # A label is judged under the user's head.
    label_scores = labels.scores(scores, heads)
    best, given = label_scores.argmax(axis=1), labels.nearest(batch.column("labels"))
    against_labels = _odds(label_scores, best, given, card.label_temperature)
    against_labels[given < 0] = _HIGHEST_ODDS
    words = ((sentence, index) for sentence in batch.sentences for index in range(len(sentence)))
    for word, (sentence, index) in enumerate(words):
        label = sentence.labels[index]
        # A label that the model lacks is a slip only if UD lacks it too.
        is_judged = given[word] >= 0 or universal_label(label) not in {BLANK, *UNIVERSAL_LABELS}
        of_head, of_label = float(against_heads[word]), float(against_labels[word]) * is_judged
        if of_head > 1 and of_head >= of_label:
            yield Dispute(of_head, sentence, index, int(own.heads[word]), own.labels[word])
        elif of_label > 1:
            yield Dispute(of_label, sentence, index, int(heads[word]), labels.names[best[word]])


def _odds(scores: np.ndarray, own: np.ndarray, given: np.ndarray, temperature: float) -> np.ndarray:
    """A ratio finds more slips than a difference: where the model errs, the truth comes close."""
    words = np.arange(len(scores))
    lead = (scores[words, own] - scores[words, given]).astype(np.float64) / temperature
    return np.exp(np.minimum(lead, np.log(_HIGHEST_ODDS)))
