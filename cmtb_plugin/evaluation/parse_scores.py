"""Attachment scores and tagging accuracy."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cmtb_plugin.corpus.conll import format_conllu, read_trees
from cmtb_plugin.corpus.lines import display_name
from cmtb_plugin.corpus.sentence import BLANK, Tree, universal_label
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

PUNCTUATION_TAGS = ("PUNCT", ".")
"""Of Universal Dependencies, and of the universal tag set before it."""

COUNTS = ("words", "UAS", "LAS", "LAS_full", "all_words", "UPOS")


@dataclass(frozen=True)
class ParseScores:
    """In per cent; F1 scores where the words differ from the gold ones."""

    uas: float
    las: float
    las_full: float
    """LAS on whole labels, such as nmod:poss."""
    upos: float
    """Always counts punctuation."""
    words: float = 100.0
    sentences: float = 100.0

    def named(self) -> dict[str, float]:
        names = ("UAS", "LAS", "LAS_full", "UPOS", "Words", "Sentences")
        return dict(zip(names, vars(self).values(), strict=True))


def count_correct(gold: Tree, predicted: Tree, punctuation: bool = False) -> np.ndarray:
    """The `COUNTS` of one sentence."""
    words = attached = labelled = fully_labelled = 0
    for tag, head, label, found_head, found_label in zip(
        gold.tags, gold.heads, gold.labels, predicted.heads, predicted.labels, strict=True
    ):
        if punctuation or tag not in PUNCTUATION_TAGS:
            words += 1
            if head == found_head:
                attached += 1
                labelled += universal_label(label) == universal_label(found_label)
                fully_labelled += label == found_label
    tagged = sum(map(str.__eq__, gold.tags, predicted.tags))
    return np.array([words, attached, labelled, fully_labelled, len(gold), tagged])


def scores_of(counts: np.ndarray) -> ParseScores:
    words, *correct, all_words, tagged = counts.tolist()
    uas, las, las_full = (100 * count / max(words, 1) for count in correct)
    return ParseScores(uas, las, las_full, 100 * tagged / max(all_words, 1))


def score_trees(
    gold: Sequence[Tree], predicted: Sequence[Tree], punctuation: bool = False
) -> ParseScores:
    if list(map(_spelling, gold)) != list(map(_spelling, predicted)):
        return _score_other_words(gold, predicted, punctuation)
    counts = [count_correct(*pair, punctuation) for pair in zip(gold, predicted, strict=True)]
    return scores_of(np.sum(counts, axis=0))


def score_files(gold: PathLike, predicted: PathLike, punctuation: bool = False) -> ParseScores:
    trees = read_trees(gold), read_trees(predicted)
    try:
        return score_trees(*trees, punctuation)
    except CmtbError as error:
        names = f"{display_name(gold)} and {display_name(predicted)}"
        raise CmtbError(f"{names} do not hold the same text.\n{error}") from error


def _score_other_words(
    gold: Sequence[Tree], predicted: Sequence[Tree], punctuation: bool
) -> ParseScores:
    """udtools aligns the words by their characters, as in the CoNLL 2018 shared task.

    A predicted word with no gold partner is punctuation if it is tagged so.
    """
    from udtools import udeval

    try:
        loaded = [udeval.load_conllu(_plain(trees), "", {}) for trees in (gold, predicted)]
        totals = udeval.evaluate(*loaded)
    except udeval.UDError as error:
        raise CmtbError(str(error)) from error
    gold_words, found_words = (side.words for side in loaded)
    labels = {
        word: label
        for words, trees in ((gold_words, gold), (found_words, predicted))
        for word, label in zip(words, (x for tree in trees for x in tree.labels), strict=True)
    }
    partners = {pair.system_word: pair.gold_word for pair in totals["Words"].alignment}

    def counts(word: Any) -> bool:
        return punctuation or word.columns[udeval.UPOS] not in PUNCTUATION_TAGS

    attached = [
        (labels[truth], labels[word])
        for word, truth in partners.items()
        if counts(truth) and truth.parent is (word.parent and partners.get(word.parent, word))
    ]
    size = sum(map(counts, gold_words)) + sum(counts(partners.get(w, w)) for w in found_words)
    labelled = sum(universal_label(truth) == universal_label(found) for truth, found in attached)
    fully_labelled = sum(truth == found for truth, found in attached)
    return ParseScores(
        *(200 * count / max(size, 1) for count in (len(attached), labelled, fully_labelled)),
        *(100 * totals[name].f1 for name in ("UPOS", "Words", "Sentences")),
    )


def _spelling(tree: Tree) -> str:
    return unicodedata.normalize("NFC", "\t".join(tree.words))


def _plain(trees: Sequence[Tree]) -> io.StringIO:
    """Only words and ranges, since udtools is strict about the rest."""

    def blocks() -> Iterator[str]:
        for tree in trees:
            ranges = tuple(
                (position, line)
                for position, line in tree.other_lines
                if line[0] != "#" and "-" in line.partition("\t")[0]
            )
            yield format_conllu(replace(tree, other_lines=ranges, enhanced=(BLANK,) * len(tree)))

    return io.StringIO(unicodedata.normalize("NFC", "".join(blocks())))
