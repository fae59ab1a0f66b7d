import itertools

import numpy as np
from hypothesis import given

from cmtb_plugin.alignment.base import UNALIGNED, Alignment
from cmtb_plugin.mixing.votes import projected_votes
from tests.support import chain, generators, trees


@given(trees(), generators)
def test_votes_equal_a_sum_over_links(tree, generator):
    links = generator.dirichlet(np.full(len(tree) + 1, 0.3), 4).T[1:]
    votes = projected_votes(tree, tuple("abcd"), Alignment(links, links), 2)
    arcs, objects = np.zeros((4, 5)), np.zeros(4)
    for source, word in itertools.product(range(len(tree)), range(4)):
        head, link = tree.heads[source], links[source, word]
        objects[word] += link * (tree.labels[source] == "obj")
        arcs[word, 0] += link * (head == 0)
        for other in range(4) if head else ():
            arcs[word, 1 + other] += link * links[head - 1, other]
    np.testing.assert_allclose(votes.arcs, 2 * np.log(1 + 20 * arcs), atol=1e-9)
    np.testing.assert_allclose(votes.labels.get("obj", 0), 2 * np.log(1 + 20 * objects), atol=1e-9)


def test_a_pair_without_links_has_no_say():
    votes = projected_votes(chain(3), ("a", "b"), UNALIGNED, 2)
    assert votes.arcs.shape == (2, 3) and not votes.arcs.any()
