"""Attachment scores and tagging accuracy."""

import io
import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cmtb_plugin.corpus.conll import format_conllu, read_trees
from cmtb_plugin.corpus.lines import display_name
from cmtb_plugin.corpus.sentence import BLANK, Tree, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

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
    for name, trees in (("gold", gold), ("predicted", predicted)):
        if not trees:
            raise CmtbError(f"there is no {name} tree to score.")
    if list(map(_spelling, gold)) != list(map(_spelling, predicted)):
        return _score_other_words(gold, predicted, punctuation)
    counts = [count_correct(*pair, punctuation) for pair in zip(gold, predicted, strict=True)]
    return scores_of(np.sum(counts, axis=0))


def score_files(gold: PathLike, predicted: PathLike, punctuation: bool = False) -> ParseScores:
    trees = read_trees(gold), read_trees(predicted)
    try:
        scores = score_trees(*trees, punctuation)
    except CmtbError as error:
        names = f"{display_name(gold)} and {display_name(predicted)}"
        raise CmtbError(f"{names} do not hold the same text.\n{error}") from error
    labels = [Counter(universal_label(x) for tree in side for x in tree.labels) for side in trees]
    tags = [Counter(tag for tree in side for tag in tree.tags) for side in trees]
    _report_other_set("labels", labels, UNIVERSAL_LABELS, (gold, predicted))
    _report_other_set("tags", tags, UNIVERSAL_TAGS, (gold, predicted))
    return scores


def _report_other_set(
    kind: str, counts: Sequence[Counter[str]], universal: Set[str], paths: Sequence[PathLike]
) -> None:
    """Two files may share any set. What only one of them has can never be right."""
    for own, other in ((0, 1), (1, 0)):
        strange = [
            f"{name} ({count:,})"
            for name, count in counts[own].most_common()
            if name not in universal and name not in counts[other]
        ]
        if strange:
            logger.warning(
                "%s has %s that are not Universal Dependencies' and that %s lacks, "
                "so they count as wrong: %s.",
                display_name(paths[own]), kind, display_name(paths[other]),
                ", ".join(strange[:10]) + ", ..." * (len(strange) > 10),
            )  # fmt: skip


def _score_other_words(
    gold: Sequence[Tree], predicted: Sequence[Tree], punctuation: bool
) -> ParseScores:
    """udtools aligns the words by their characters, as in the CoNLL 2018 shared task.

    Its CLAS is LAS on chosen words, so each score is CLAS with our own choice of words and labels.
    Precision leaves out the words that are predicted to be punctuation.
    """
    from udtools import udeval

    def evaluate(label_of: Callable[[str], str]) -> Any:
        for side, trees in zip(sides, (gold, predicted), strict=True):
            labels = (label for tree in trees for label in tree.labels)
            for word, label in zip(side.words, labels, strict=True):
                word.columns[udeval.DEPREL] = label_of(label)
                is_punctuation = word.columns[udeval.UPOS] in PUNCTUATION_TAGS
                word.is_content_deprel = punctuation or not is_punctuation
        return udeval.evaluate(*sides)

    try:
        sides = [
            udeval.load_conllu(_plain(trees), name, {})
            for trees, name in ((gold, "gold"), (predicted, "predicted"))
        ]
        results = [evaluate(label_of) for label_of in (lambda _: "dep", universal_label, str)]
    except udeval.UDError as error:
        raise CmtbError(str(error)) from error
    return ParseScores(
        *(100 * result["CLAS"].f1 for result in results),
        *(100 * results[0][name].f1 for name in ("UPOS", "Words", "Sentences")),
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
