"""Precision, recall and alignment error rate (Och and Ney 2003)."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from cmtb_plugin.corpus.lines import display_name, line_error, read_lines, without_stray_end
from cmtb_plugin.corpus.links import Link, Links, read_links
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike


@dataclass(frozen=True)
class LinkScores:
    """In per cent. Precision is against the possible links and recall against the sure ones."""

    precision: float
    recall: float
    aer: float
    sure: int
    possible: int
    predicted: int


def score_links(
    gold: Sequence[Links], predicted: Sequence[Set[Link]], scope: Sequence[Set[int]] | None = None
) -> LinkScores:
    """With `scope`, only predicted links from each pair's listed source words count."""
    if not gold:
        raise CmtbError("there is no sentence pair to score.")
    for name, lines in (("predicted links", predicted), ("a scope", scope)):
        if lines is not None and len(lines) != len(gold):
            raise CmtbError(f"{len(gold):,} pairs have gold links, but {len(lines):,} have {name}.")
    if scope is not None:
        predicted = [
            {link for link in links if link[0] in words}
            for links, words in zip(predicted, scope, strict=True)
        ]
    pairs = list(zip(gold, predicted, strict=True))
    sure_found = sum(len(truth.sure & links) for truth, links in pairs)
    possible_found = sum(len(truth.possible & links) for truth, links in pairs)
    sure, found = sum(len(truth.sure) for truth in gold), sum(map(len, predicted))
    return LinkScores(
        precision=100 * possible_found / max(found, 1),
        recall=100 * sure_found / max(sure, 1),
        aer=100 * (sure + found - sure_found - possible_found) / max(sure + found, 1),
        sure=sure,
        possible=sum(len(truth.possible) for truth in gold),
        predicted=found,
    )


def score_link_files(
    gold_path: PathLike, predicted_path: PathLike, scope_path: PathLike | None = None
) -> LinkScores:
    predicted = read_links(predicted_path)
    gold = read_links(gold_path, len(predicted))
    # Either file may be the one that ends in stray blank lines.
    if not any(links.possible for links in predicted[len(gold) :]):
        del predicted[len(gold) :]
    scope = None if scope_path is None else read_scope(scope_path, len(gold))
    for path, lines in ((predicted_path, predicted), (scope_path, scope)):
        if path is not None and lines is not None and len(lines) != len(gold):
            raise CmtbError(
                f"{display_name(path)} has {len(lines):,} lines but {display_name(gold_path)} has "
                f"{len(gold):,}.\nGive one line for each sentence pair."
            )
    if not any(links.possible for links in gold):
        raise CmtbError(f"{display_name(gold_path)} holds no link.")
    return score_links(gold, [links.possible for links in predicted], scope)


def read_scope(path: PathLike, expected: int) -> list[set[int]]:
    """For each pair, the 0-based source words whose links were labelled."""
    lines = without_stray_end([line for _, line in read_lines(path)], expected)
    for number, line in enumerate(lines, 1):
        if not all(item.isdecimal() and len(item) < 10 for item in line.split()):
            raise line_error(path, number, "word numbers, with spaces between them, are expected.")
    return [set(map(int, line.split())) for line in lines]
