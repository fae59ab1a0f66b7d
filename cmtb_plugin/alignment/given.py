"""Links that come from another tool, without probabilities."""

from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

from cmtb_plugin.alignment.base import UNALIGNED, Alignment
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.links import Link
from cmtb_plugin.corpus.parallel import SentencePair


def alignments_of_links(
    pairs: Sequence[SentencePair], links: Sequence[Set[Link]]
) -> list[Alignment]:
    """Rank each link by the share of its two words' occurrences in which the corpus links them.

    The share is mapped into (1/2, 1], so that a given link always beats null.
    """
    forms = [([*map(lookup_form, p.source)], [*map(lookup_form, p.target)]) for p in pairs]
    source_counts = Counter(word for source, _ in forms for word in source)
    target_counts = Counter(word for _, target in forms for word in target)
    linked = Counter(
        (source[i], target[j])
        for (source, target), own in zip(forms, links, strict=True)
        for i, j in own
    )
    alignments = []
    for (source, target), own in zip(forms, links, strict=True):
        cells = np.zeros((len(source), len(target)), np.float32)
        for i, j in own:
            occurrences = source_counts[source[i]] + target_counts[target[j]]
            cells[i, j] = (1 + min(2 * linked[source[i], target[j]] / occurrences, 1)) / 2
        alignments.append(Alignment(cells, cells) if own else UNALIGNED)
    return alignments
