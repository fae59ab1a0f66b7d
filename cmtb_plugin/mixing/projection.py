"""Partial projection (Lacroix et al. 2016): the whole translation, with its confident arcs."""

from dataclasses import replace

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.mixing.confidence import best_links, one_for_each_source_word, share_of


def project(tree: Tree, translation: Words, alignment: Alignment, share: float) -> Sentence | None:
    """Project the most confident `share` of the arcs whose two ends have links; None if none has.

    An arc is as confident as the product of its links. A word without a link gets no tag either.
    """
    links = one_for_each_source_word(best_links(alignment))
    link_of = {link.source + 1: link for link in links}
    tags = [BLANK] * len(translation)
    arcs = []
    for link in links:
        tags[link.target], head = tree.tags[link.source], tree.heads[link.source]
        if head == 0:
            arcs.append((link.confidence, link, 0))
        elif head in link_of:
            above = link_of[head]
            arcs.append((link.confidence * above.confidence, link, above.target + 1))
    kept = sorted(arcs, key=lambda arc: -arc[0])[: share_of(len(arcs), share)]
    if not kept:
        return None
    heads: list[int | None] = [None] * len(translation)
    labels = [BLANK] * len(translation)
    for _, link, head in kept:
        heads[link.target], labels[link.target] = head, tree.labels[link.source]
    sentence = Sentence.from_words(translation, tags)
    return replace(sentence, heads=tuple(heads), labels=tuple(labels), place=tree.place)


def density(sentence: Sentence) -> float:
    """The share of words that have a head (Rasooli and Collins 2015)."""
    return sum(head is not None for head in sentence.heads) / len(sentence)
