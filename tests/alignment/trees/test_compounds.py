from cmtb_plugin.alignment.registry import make_aligner
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.alignment.trees.compounds import with_compounds
from cmtb_plugin.corpus.parallel import SentencePair
from tests.support import alignment_of, tree_of

WINE = tree_of("the table wine", [3, 3, 0], "det compound root")


def links(tree, probabilities):
    alignment = with_compounds(tree, alignment_of(len(tree), 2, probabilities), 0.45)
    assert (alignment.reverse.sum(axis=1) <= 1).all()
    return to_links(alignment, "threshold", 0.45)


def test_either_part_of_a_compound_shares_the_link_of_the_other():
    assert links(WINE, {(1, 1): 0.9}) == links(WINE, {(2, 1): 0.9}) == {(1, 1), (2, 1)}


def test_a_part_with_a_link_of_its_own_keeps_to_it():
    assert links(WINE, {(1, 1): 0.9, (2, 0): 0.6}) == {(1, 1), (2, 0)}
    assert links(WINE, {(0, 0): 0.9}) == {(0, 0)}


def test_a_particle_shares_the_link_of_its_verb_only_as_its_neighbour():
    near = tree_of("give up hope", [0, 1, 1], "root compound:prt obj")
    far = tree_of("give it up", [0, 1, 1], "root obj compound:prt")
    assert links(near, {(0, 0): 0.9}) == {(0, 0), (1, 0)}
    assert links(far, {(0, 0): 0.9}) == {(0, 0)}


def test_the_vote_links_a_compound_that_it_has_never_seen():
    def pair(label):
        tree = tree_of("table wine", [2, 0], f"{label} root")
        return SentencePair(tree.words, ("vin",), tree)

    known = [("wine", "vin"), ("table", "bord"), ("house", "hus")] * 30
    model = make_aligner("tree-to-string-clone")
    model.train([SentencePair((e,), (f,), tree_of(e, [0])) for e, f in known])
    found = model.align([pair("compound"), pair("amod")]).items
    assert [to_links(x, "threshold", model.threshold) for x in found] == [
        {(0, 0), (1, 0)},
        {(1, 0)},
    ]
