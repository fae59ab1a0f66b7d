"""Which words to substitute and which to delete (Zhang et al. 2019, sections 4.1 and 4.2)."""

import math
from typing import NamedTuple

import numpy as np

from cmtb_plugin.alignment.base import Alignment


class BestLink(NamedTuple):
    """A target word with its most probable source word, both counted from 0."""

    target: int
    source: int
    confidence: float


def best_links(alignment: Alignment) -> list[BestLink]:
    """One link for each target word whose best link is not null, the most confident first."""
    linked = alignment.mean
    if not linked.size:
        return []
    sources, confidences = linked.argmax(axis=0).tolist(), linked.max(axis=0).tolist()
    totals = linked.sum(axis=0).tolist()
    links = [
        BestLink(target, source, confidence)
        for target, (source, confidence, total) in enumerate(
            zip(sources, confidences, totals, strict=True)
        )
        if confidence > 1 - total and confidence > 0
    ]
    # The sort is stable, so ties go to the earlier word.
    return sorted(links, key=lambda link: -link.confidence)


def most_confident(links: list[BestLink], target_length: int, ratio: float) -> list[BestLink]:
    """The share of the whole translation is filled from the words that have a link."""
    return links[: share_of(target_length, ratio)]


def most_confident_of_all(
    alignment: Alignment, links: list[BestLink], ratio: float
) -> list[BestLink]:
    """Line 5 of Algorithm 1: words whose best link is null are ranked too, and take places."""
    linked = alignment.mean
    confidences = np.maximum(linked.max(axis=0), 1 - linked.sum(axis=0))
    ranked = np.argsort(-confidences, kind="stable").tolist()
    chosen = set(ranked[: share_of(len(ranked), ratio)])
    return [link for link in links if link.target in chosen]


def one_for_each_source_word(links: list[BestLink]) -> list[BestLink]:
    firsts: dict[int, BestLink] = {}
    for link in links:
        firsts.setdefault(link.source, link)
    return list(firsts.values())


def least_retained(alignment: Alignment, links: list[BestLink], ratio: float) -> list[int]:
    """Of the source words that are no target word's best link, those least likely to be linked."""
    retention = alignment.mean.sum(axis=1).tolist()
    linked = {link.source for link in links}
    unlinked = [source for source in range(len(retention)) if source not in linked]
    return sorted(unlinked, key=retention.__getitem__)[: share_of(len(unlinked), ratio)]


def share_of(count: int, ratio: float) -> int:
    """⌈count × ratio⌉, such that 0.28 × 25 is 7 although floats make it 7.000000000000001."""
    return math.ceil(count * ratio * (1 - 1e-12))
