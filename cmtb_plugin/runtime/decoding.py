"""A network's scores to trees."""

from typing import Any

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Tree
from cmtb_plugin.runtime.batch import Batch
from cmtb_plugin.runtime.decoder import decode_batch
from cmtb_plugin.runtime.engine import IMPOSSIBLE, Engine, Scores

ARC_PROBABILITY = "ArcProb"


def decode(engine: Engine, batch: Batch, scores: Scores, probabilities: bool = False) -> list[Tree]:
    """Heads and labels are replaced, and missing tags and features filled in."""
    inventory = engine.inventory
    heads = decode_batch(scores.arcs, batch.lengths)[batch.is_word]
    # Row 0 holds the labels that a root may have, and row 1 those of other words.
    seen = inventory.root_labels, inventory.inner_labels
    allowed = np.array([np.isin(inventory.labels, labels) for labels in seen])
    label_scores = scores.labels(heads) + IMPOSSIBLE * ~allowed[np.minimum(heads, 1)]
    columns: dict[str, list[Any]] = {
        "heads": heads.tolist(),
        "labels": _best(label_scores, inventory.labels),
    }
    if scores.tags is not None:
        columns["tags"] = _filled(batch, "tags", _best(scores.tags, inventory.tags))
    if scores.features is not None:
        guesses = [_features(row, inventory.features) for row in scores.features]
        columns["features"] = _filled(batch, "features", guesses)
    ends = np.cumsum(batch.lengths).tolist()
    spans = list(map(slice, [0, *ends], ends))
    trees = [
        sentence.as_tree(**{name: tuple(values[span]) for name, values in columns.items()})
        for sentence, span in zip(batch.sentences, spans, strict=True)
    ]
    if not probabilities:
        return trees
    chosen = softmax(scores.arcs[batch.is_word])[np.arange(len(heads)), heads]
    texts = [f"{value:.4f}" for value in chosen.tolist()]
    return [t.with_misc(ARC_PROBABILITY, texts[s]) for t, s in zip(trees, spans, strict=True)]


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _best(scores: np.ndarray, names: list[str]) -> list[str]:
    return list(map(names.__getitem__, scores.argmax(axis=1).tolist()))


def _filled(batch: Batch, column: str, guesses: list[str]) -> list[str]:
    pairs = zip(batch.column(column), guesses, strict=True)
    return [guess if given == BLANK else given for given, guess in pairs]


def _features(scores: np.ndarray, features: list[str]) -> str:
    """The best value of each feature that is more likely than not, in UD's order."""
    likely = sorted(np.flatnonzero(scores > 0).tolist(), key=scores.__getitem__)
    by_name = {features[index].partition("=")[0]: features[index] for index in likely}
    return "|".join(sorted(by_name.values(), key=str.lower)) or BLANK
