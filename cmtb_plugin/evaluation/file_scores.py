"""The scores of one file against another, without those that would say nothing of the parser."""

import logging
from collections import Counter
from collections.abc import Sequence, Set

from cmtb_plugin.corpus.authorship import handed_columns
from cmtb_plugin.corpus.conll import read_partial_trees
from cmtb_plugin.corpus.lines import display_name
from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_RESTING_ON = {
    "heads": ("UAS", "LAS", "LAS_full", "MLAS", "BLEX"),
    "labels": ("LAS", "LAS_full", "MLAS", "BLEX"),
    "tags": ("UPOS", "MLAS"),
    "features": ("UFeats", "MLAS"),
    "lemmas": ("Lemmas", "BLEX"),
}


def score_files(gold: PathLike, predicted: PathLike, punctuation: bool = False) -> dict[str, float]:
    trees = read_partial_trees(gold), read_partial_trees(predicted)
    try:
        scores = score_trees(*trees, punctuation).named()
    except CmtbError as error:
        names = f"{display_name(gold)} and {display_name(predicted)}"
        raise CmtbError(f"{names} do not hold the same text.\n{error}") from error
    labels = [Counter(universal_label(x) for tree in side for x in tree.labels) for side in trees]
    tags = [Counter(tag for tree in side for tag in tree.tags) for side in trees]
    _report_other_set("labels", labels, UNIVERSAL_LABELS, (gold, predicted))
    _report_other_set("tags", tags, UNIVERSAL_TAGS, (gold, predicted))
    for path, side, effect in zip(
        (gold, predicted), trees, ("are not scored", "count as wrong"), strict=True
    ):
        if loose := sum(tree.heads.count(None) for tree in side):
            logger.warning("%s lacks %s heads, which %s.", display_name(path), f"{loose:,}", effect)
    handed = set().union(*map(handed_columns, trees[1]))
    cure = "To score them, parse with --afresh."
    _withhold(scores, handed, f"The parser of {display_name(predicted)} was handed", cure)
    # The official scorer would give 100 for an empty column.
    empty = {column for column in ("features", "lemmas") if _is_empty(trees[0], column)}
    _withhold(scores, empty, f"{display_name(gold)} has no")
    return scores


def _is_empty(trees: Sequence[Sentence], column: str) -> bool:
    return all(cell == BLANK for tree in trees for cell in getattr(tree, column))


def _withhold(scores: dict[str, float], columns: Set[str], cause: str, cure: str = "") -> None:
    named = [column for column in _RESTING_ON if column in columns]
    gone = [name for name in scores if any(name in _RESTING_ON[column] for column in named)]
    for name in gone:
        del scores[name]
    if gone:
        logger.warning(f"Left out: {', '.join(gone)}. {cause} {', '.join(named)}. {cure}".strip())


def _report_other_set(
    kind: str, counts: Sequence[Counter[str]], universal: Set[str], paths: Sequence[PathLike]
) -> None:
    """Two files may share any set. What only one of them has can never be right."""
    for own, other in ((0, 1), (1, 0)):
        strange = [
            f"{name} ({count:,})"
            for name, count in counts[own].most_common()
            if name != BLANK and name not in universal and name not in counts[other]
        ]
        if strange:
            logger.warning(
                "%s has %s that are not Universal Dependencies' and that %s lacks, "
                "so they count as wrong: %s.",
                display_name(paths[own]), kind, display_name(paths[other]),
                ", ".join(strange[:10]) + ", ..." * (len(strange) > 10),
            )  # fmt: skip
