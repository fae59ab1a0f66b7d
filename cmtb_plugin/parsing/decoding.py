"""A network's scores to trees."""

from typing import Any, NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Tree
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.columns import without_enhanced_graph
from cmtb_plugin.parsing.constraints import constrained_arcs
from cmtb_plugin.parsing.decoder import decode_batch
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, probability_of, with_doubt
from cmtb_plugin.parsing.engine import Engine, Scores
from cmtb_plugin.parsing.labels import Labels
from cmtb_plugin.parsing.lemmas import lemma_of

__all__ = ["ARC_PROBABILITY", "Arcs", "best_arcs", "decode"]


class Arcs(NamedTuple):
    """The head and label of every word in a batch, with the scores that they were chosen by."""

    heads: np.ndarray
    labels: list[str]
    head_scores: np.ndarray
    label_scores: np.ndarray

    def head_probabilities(self, temperature: float) -> np.ndarray:
        return probability_of(self.heads, self.head_scores, temperature)

    def label_probabilities(self, temperature: float, of_heads: np.ndarray) -> np.ndarray:
        found = probability_of(self.label_scores.argmax(axis=1), self.label_scores, temperature)
        # The root's label is wrong whenever its head is.
        return np.where(self.heads == 0, found * of_heads, found)


def best_arcs(engine: Engine, batch: Batch, scores: Scores, keep: bool = False) -> Arcs:
    labels = Labels(engine)
    arcs = constrained_arcs(batch, scores, labels) if keep else scores.arcs
    heads = decode_batch(arcs, batch.lengths)[batch.is_word]
    label_scores = labels.scores(scores, heads)
    return Arcs(heads, _best(label_scores, labels.names), arcs[batch.is_word], label_scores)


def decode(
    engine: Engine, batch: Batch, scores: Scores, probabilities: bool = False, keep: bool = False
) -> list[Tree]:
    """Missing tags, features and lemmas are filled in. With `keep`, heads and labels are too;
    without it, they are all replaced."""
    inventory, card = engine.inventory, engine.card
    arcs = best_arcs(engine, batch, scores, keep)
    columns: dict[str, list[Any]] = {
        "heads": arcs.heads.tolist(),
        "labels": _filled(batch, "labels", arcs.labels) if keep else arcs.labels,
    }
    if scores.tags is not None:
        columns["tags"] = _filled(batch, "tags", _best(scores.tags, inventory.tags))
    if scores.features is not None:
        columns["features"] = _filled(
            batch, "features", _features(scores.features, inventory.features)
        )
    if card.lemmas:
        tagged = list(
            zip(batch.column("words"), columns.get("tags") or batch.column("tags"), strict=True)
        )
        lemmas = {word: lemma_of(card.lemmas, *word) for word in set(tagged)}
        columns["lemmas"] = _filled(batch, "lemmas", [lemmas[word] for word in tagged])
    ends = np.cumsum(batch.lengths).tolist()
    spans = list(map(slice, [0, *ends], ends))
    # The old enhanced graph would contradict any new arc.
    sentences = (
        s if keep and None not in s.heads and BLANK not in s.labels else without_enhanced_graph(s)
        for s in batch.sentences
    )
    trees = [
        sentence.as_tree(**{name: tuple(values[span]) for name, values in columns.items()})
        for sentence, span in zip(sentences, spans, strict=True)
    ]
    if not probabilities:
        return trees
    of_heads = arcs.head_probabilities(card.arc_temperature)
    of_labels = arcs.label_probabilities(card.label_temperature, of_heads)
    if keep:
        of_labels[[label != BLANK for label in batch.column("labels")]] = 1
    return [with_doubt(t, of_heads[s], of_labels[s]) for t, s in zip(trees, spans, strict=True)]


def _best(scores: np.ndarray, names: list[str]) -> list[str]:
    return list(map(names.__getitem__, scores.argmax(axis=1).tolist()))


def _filled(batch: Batch, column: str, guesses: list[str]) -> list[str]:
    pairs = zip(batch.column(column), guesses, strict=True)
    return [guess if given == BLANK else given for given, guess in pairs]


def _features(scores: np.ndarray, features: list[str]) -> list[str]:
    """For each word, the best value of each feature that is more likely than not, in UD's order."""
    words, likely = np.nonzero(scores > 0)
    order = scores[words, likely].argsort(kind="stable")
    chosen: list[dict[str, str]] = [{} for _ in range(len(scores))]
    for word, index in zip(words[order].tolist(), likely[order].tolist(), strict=True):
        chosen[word][features[index].partition("=")[0]] = features[index]
    return ["|".join(sorted(by_name.values(), key=str.lower)) or BLANK for by_name in chosen]
