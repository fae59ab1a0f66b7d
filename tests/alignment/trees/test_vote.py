import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from cmtb_plugin.alignment.grid import Grid, LinkValues
from cmtb_plugin.alignment.registry import (
    load_aligner,
    make_aligner,
    save_aligner,
    train_and_align,
)
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.alignment.trees.head_kernels import head_posteriors
from cmtb_plugin.alignment.trees.head_model import build_arcs, initial_jumps
from cmtb_plugin.alignment.trees.tree_model import MAX_TREE_WORDS
from cmtb_plugin.alignment.words.hmm_kernels import MAX_JUMP
from cmtb_plugin.corpus.brackets import parse_brackets
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import CmtbError
from tests.alignment.test_registry import made_up_pairs
from tests.support import chain, generators, sample_pairs, trees


def brackets(text):
    (tree,) = parse_brackets(iter([(1, text)]), "example")
    return tree


@settings(max_examples=15)
@given(trees(4), trees(3, "f"), generators)
def test_the_head_model_equals_enumeration(tree, target, generator):
    n, m, null = len(tree), len(target), 0.2
    (block,) = Grid([SentencePair(tree.words, target.words)]).blocks
    arcs = build_arcs([tree], lambda label: len(label) % 2)
    words = LinkValues(*(generator.uniform(0.05, 1, size).astype("f4") for size in (n * m, n, m)))
    jumps = generator.uniform(0.05, 1, initial_jumps(2).shape)

    total, posteriors, taken = 0.0, np.zeros((n, m)), np.zeros(jumps.shape)
    for start, *links in itertools.product(range(m), *[[None, *range(m)]] * n):
        weight, places, steps = 1.0, {-1: start}, []
        for word in arcs.top_down:
            head, link = arcs.heads[word], links[word]
            places[word] = places[head] if link is None else link
            if link is None:
                weight *= null * float(words.source_unlinked[word])
                continue
            row = jumps[arcs.classes[word], MAX_JUMP - places[head] :][:m]
            weight *= (1 - null) * float(words.linked[word * m + link])
            weight *= row[link] / row.sum() if head >= 0 else 1 / m
            if head >= 0:
                steps.append((arcs.classes[word], MAX_JUMP + link - places[head]))
        total += weight
        for word, link in enumerate(links):
            if link is not None:
                posteriors[word, link] += weight
        for step in steps:
            taken[step] += weight

    counts = np.zeros((2, *jumps.shape))
    found = head_posteriors(block, arcs, words, null, jumps, counts)
    assert_allclose(found, posteriors.ravel() / total, 1e-4)
    assert_allclose(counts[0], taken / total, 1e-4)


def test_the_middle_child_heads_a_constituent():
    tree = brackets("(S (NP (D the) (N heron)) (VP (V waits)) (P .))")
    arcs = build_arcs([tree], len)
    assert arcs.heads.tolist() == [1, 2, -1, 2]
    assert arcs.top_down.tolist() == [2, 3, 1, 0]


def test_the_head_model_learns_where_each_dependent_goes():
    pairs, model = made_up_pairs(), make_aligner("tree-to-string-clone")
    model.train(pairs)
    subject, _, thing = build_arcs([pairs[0].source_tree], model.tables.label_id).classes
    # The verb comes last of three words, so only these jumps are ever on offer.
    open_jumps = np.array([-2, -1, 0])
    weights = model.tables.jumps[[subject, thing]][:, MAX_JUMP + open_jumps]
    assert open_jumps[weights.argmax(axis=1)].tolist() == [-2, -1]
    assert (weights.max(axis=1) > 0.9 * weights.sum(axis=1)).all()


@pytest.mark.parametrize("name", ["tree-to-string-clone", "tree-to-tree"])
def test_a_plain_model_never_runs_the_hmm(name, monkeypatch, tmp_path):
    monkeypatch.delattr("cmtb_plugin.alignment.words.hmm.HmmOnGrid")
    pairs, long = made_up_pairs(), chain(MAX_TREE_WORDS + 1)
    model = make_aligner({"type": name, "plain": True, "smoothing": 0})
    model.train(pairs[:200] + [SentencePair(pair.source, pair.target) for pair in pairs[200:]])
    save_aligner(model, tmp_path / "aligner")
    new = [pairs[-1], SentencePair(long.words, long.words, long, long)]
    found = load_aligner(tmp_path / "aligner").align(new)
    assert to_links(found.items[0], "threshold") == {(0, 0), (1, 2), (2, 1)}
    assert found.fallbacks == [1]


def test_a_plain_model_starts_from_model_1():
    pairs = [SentencePair(pair.source, pair.target) for pair in sample_pairs()[:40]]
    shared = {"smoothing": 0, "null_probability": 0.1}
    plain = make_aligner({"plain": True, "iterations": 0, "model1_iterations": 1, **shared})
    model1 = make_aligner({"type": "ibm1", "iterations": 2, **shared})
    plain.train(pairs)
    model1.train(pairs)
    assert_allclose(plain.table["level0.linked"], model1.table["forward.level0.linked"], 1e-5)


def test_a_plain_model_refuses_a_guide():
    with pytest.raises(CmtbError, match="has no HMM"):
        make_aligner({"plain": True, "guide": 0.5})


@pytest.mark.parametrize("name", ["tree-to-string-clone", "tree-to-tree"])
def test_deep_brackets_are_linked_as_shallow_ones_are(name):
    tree = brackets("(X " * 1_990 + "(A 1234) (B 5678)" + ")" * 1_990)
    pair = SentencePair(tree.words, tree.words, tree, tree)
    found = train_and_align(make_aligner(name), [pair])
    assert to_links(found.items[0], "threshold") == {(0, 0), (1, 1)}
    assert found.fallbacks == []
