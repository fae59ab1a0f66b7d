"""Two source words for one target word, as "table wine" for "bordsvin" or "give up" for "renoncer".

Each model of the vote lets a target word translate one source word, or is slow to learn that a
rare one translates two. The tree shows where a second is likely.
"""

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.parallel import Syntax
from cmtb_plugin.corpus.sentence import Tree, universal_label


def with_compounds(tree: Syntax | None, alignment: Alignment, threshold: float) -> Alignment:
    """Where one of two neighbours in a compound has a link and the other none, they share it."""
    if not isinstance(tree, Tree):
        return alignment
    mean, reverse = alignment.mean, alignment.reverse.copy()
    is_linked = mean.max(axis=1) > threshold
    for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True)):
        if head and universal_label(label) == "compound" and abs(head - 1 - word) == 1:
            for lacking, other in ((word, head - 1), (head - 1, word)):
                if is_linked[other] and not is_linked[lacking]:
                    reverse[lacking] = 0
                    reverse[lacking, mean[other].argmax()] = 1
    return Alignment(alignment.forward, reverse)
