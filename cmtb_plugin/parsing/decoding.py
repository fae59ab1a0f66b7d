"""A network's scores to trees."""

from typing import Any

from cmtb_plugin.corpus.sentence import BLANK, Tree
from cmtb_plugin.parsing.arcs import Arcs
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.columns import without_enhanced_graph
from cmtb_plugin.parsing.doubt import with_doubt, without_doubt
from cmtb_plugin.parsing.engine import Engine, Scores
from cmtb_plugin.parsing.lemmas import Lemmatizer, lemma_of


def decode(
    engine: Engine, batch: Batch, scores: Scores, probabilities: bool = False, keep: bool = False
) -> list[Tree]:
    """Missing tags, features and lemmas are filled in. With `keep`, heads and labels are too;
    without it, they are all replaced."""
    card, arcs = engine.card, Arcs(engine, batch, scores, keep)
    columns: dict[str, list[Any]] = {
        "heads": arcs.heads.tolist(),
        "labels": arcs.labels,
        "tags": arcs.tags,
        "features": arcs.features,
    }
    if card.lemmas or arcs.glossed:
        columns["lemmas"] = _lemmas(card.lemmas, batch, arcs)
    ends = batch.lengths.cumsum().tolist()
    spans = list(map(slice, [0, *ends], ends))
    # The old enhanced graph would contradict any new arc.
    sentences = (
        s if keep and None not in s.heads and BLANK not in s.labels else without_enhanced_graph(s)
        for s in map(without_doubt, batch.sentences)
    )
    trees = [
        Tree.unchecked(sentence, **{name: tuple(values[span]) for name, values in columns.items()})
        for sentence, span in zip(sentences, spans, strict=True)
    ]
    if not probabilities:
        return trees
    of_heads = arcs.head_probabilities(card.arc_temperature)
    of_labels = arcs.label_probabilities(card.label_temperature, of_heads)
    return [with_doubt(t, of_heads[s], of_labels[s]) for t, s in zip(trees, spans, strict=True)]


def _lemmas(lemmatizer: Lemmatizer | None, batch: Batch, arcs: Arcs) -> list[str]:
    """The user's, or else from the word's gloss, or else from its form."""
    tagged = list(zip(batch.column("words"), arcs.tags, strict=True))
    known = {word: lemma_of(lemmatizer, *word) if lemmatizer else BLANK for word in set(tagged)}
    guesses = [known[word] for word in tagged]
    if arcs.glossed:
        triples = zip(batch.places, arcs.tags, guesses, strict=True)
        guesses = [arcs.glossed.lemma(*at, tag, lemmatizer) or guess for at, tag, guess in triples]
    return [
        guess if given == BLANK and label != "goeswith" else given
        for guess, given, label in zip(guesses, batch.column("lemmas"), arcs.labels, strict=True)
    ]
