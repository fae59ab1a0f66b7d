"""What a user's corrected trees teach a model beside its weights."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.conll import read_partial_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing.batch import check_length
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.lemmas import learn_lemmas
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.tuning.corrections import sentence_key


def read_corrections(paths: Iterable[PathLike]) -> list[Sentence]:
    """Whole or partial trees."""
    trees = [tree for path in paths for tree in read_partial_trees(path)]
    for tree in trees:
        check_length(tree)
    return trees


def taught_card(card: Card, trees: Sequence[Sentence], language: str) -> Card:
    """With the tokenising and the lemmas of the trees, and a note that the model has seen them."""
    keys = set(map(sentence_key, trees))
    segmenter = Segmenter.from_json(card.segmenter) if card.segmenter else None
    # A segmenter learns from one set of trees, so the larger of the old and the new one counts.
    if segmenter is None or len(set(card.corrected) - keys) <= len(keys):
        segmenter = make_segmenter(language, trees=trees, start=segmenter)
    return replace(
        card,
        segmenter=segmenter.to_json(),
        lemmas=learn_lemmas(trees, card.lemmas),
        corrected=sorted(keys.union(card.corrected)),
    )
