import itertools
import math

import numba
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from numpy.testing import assert_allclose, assert_array_equal

from cmtb_plugin.alignment.grid import Grid, LinkValues
from cmtb_plugin.alignment.registry import make_aligner, train_and_align
from cmtb_plugin.alignment.trees.forest import build_forest, member_labels, to_nodes
from cmtb_plugin.alignment.trees.orders import OrderModel, OrderTable
from cmtb_plugin.alignment.trees.tree_model import MAX_TREE_WORDS, TreeBlock
from cmtb_plugin.alignment.trees.tree_tables import TreeValues
from cmtb_plugin.corpus.brackets import parse_brackets
from cmtb_plugin.corpus.parallel import SentencePair
from tests.alignment.trees.enumeration import orders, string_derivations, tree_derivations
from tests.support import chain, generators, sample_pairs, tree_of, trees

TO_STRING = ["tree-to-string", "tree-to-string-clone"]
TO_TREE = ["tree-to-tree", "tree-to-tree-clone"]


def block_of(model, source, target):
    nodes = [to_nodes(tree, 5) for tree in (source, target)]
    forests = [build_forest([own], len, 6 if model.needs_target_trees else 0) for own in nodes]
    (block,) = Grid([SentencePair(source.words, target.words)]).blocks
    return nodes, TreeBlock(block, *forests, OrderTable().add(member_labels(forests[0])))


def weights_for(model, block, draw):
    n, m, nodes = len(block.block.source), len(block.block.target), len(block.source.labels)
    outcomes = sum(map(len, model._initial_choices()))
    words = LinkValues(*(draw(size).astype("f4") for size in (n * m, n, m)))
    return words, TreeValues(draw(len(block.order_places)), draw((nodes, outcomes)), draw(nodes))


def assert_equals_enumeration(model, source, target, generator):
    nodes, block = block_of(model, source, target)
    words, tree = weights_for(model, block, lambda size: generator.uniform(0.05, 1, size))
    if model.needs_target_trees:
        derivations = tree_derivations(*nodes, block.source, len(target), model.clones)
    else:
        derivations = string_derivations(nodes[0], block.source, len(target), model.clones)
    tables = words._asdict() | tree._asdict()
    counts = {name: np.zeros(table.shape) for name, table in tables.items()}
    total = 0.0
    for events in derivations:
        weight = math.prod(x if name == "share" else float(tables[name][x]) for name, x in events)
        total += weight
        for name, place in events:
            if name != "share":
                counts[name][place] += weight

    found = model._inside_outside(block, words, tree)

    assert_allclose(np.exp(found.log_likelihoods), [total], rtol=1e-6)
    for name, expected in (found.words._asdict() | found.tree._asdict()).items():
        assert_allclose(expected, counts[name] / (total or 1), 1e-4, 1e-7, err_msg=name)


@pytest.mark.parametrize("name", TO_STRING)
@settings(max_examples=20, phases=[Phase.generate])
@given(source=trees(3), target=trees(3, "f"), generator=generators)
def test_tree_to_string_equals_enumeration(name, source, target, generator):
    if name.endswith("clone") and len(source) + len(target) > 4:
        target = chain(4 - len(source))  # Longer pairs have millions of derivations.
    assert_equals_enumeration(make_aligner({"type": name, "beam": 0}), source, target, generator)


@pytest.mark.parametrize("name", TO_TREE)
@settings(max_examples=20, phases=[Phase.generate])
@given(source=trees(3), target=trees(3, "f"), generator=generators)
def test_tree_to_tree_equals_enumeration(name, source, target, generator):
    if name.endswith("clone") and len(source) + len(target) > 4:
        source = chain(4 - len(target))
    assert_equals_enumeration(make_aligner(name), source, target, generator)


@pytest.mark.parametrize("name", TO_STRING)
def test_only_clones_can_split_a_phrase(name):
    (source,) = parse_brackets(iter([(1, "(A (B (X x) (Y y)) (Z z))")]), "example")
    model = make_aligner({"type": name, "beam": 0})
    _, block = block_of(model, source, chain(3))
    impossible = set()
    for order in itertools.permutations("xyz"):
        words, tree = weights_for(model, block, np.ones)
        words.linked[:] = [word == other for word in "xyz" for other in order]
        words.target_unlinked[:] = 0
        if np.isinf(model._inside_outside(block, words, tree).log_likelihoods[0]):
            impossible.add("".join(order))
    assert impossible == (set() if model.clones else {"xzy", "yzx"})


def pairs_with_trees(count):
    return [
        SentencePair(
            pair.source,
            pair.target,
            pair.source_tree,
            tree_of(pair.target, range(len(pair.target))),
        )
        for pair in sample_pairs()[:count]
    ]


@pytest.mark.parametrize("name", TO_STRING + TO_TREE)
def test_plain_em_never_lowers_the_likelihood(name):
    plain = {"smoothing": 0, "tree_smoothing": 0, "plain": True, "iterations": 6}
    model = make_aligner({"type": name, **plain, **({"beam": 0} if name in TO_STRING else {})})
    model.train([pair for pair in pairs_with_trees(150) if len(pair.source) < 9])
    gains = np.diff(model.log_likelihoods)
    assert gains.min() > -1e-3 and gains.sum() > 10


def test_the_beam_keeps_nearly_all_probability():
    pairs = sample_pairs()
    model = make_aligner("tree-to-string-clone")
    pruned = train_and_align(model, pairs).items
    model.beam = 0.0
    exact = model.align(pairs).items
    moved = sum(np.abs(a.mean - b.mean).sum() for a, b in zip(pruned, exact, strict=True)) / 2
    assert 0 < moved < 0.05 * sum(len(pair.target) for pair in pairs)


@pytest.mark.parametrize("name", TO_STRING + TO_TREE)
def test_a_long_pair_does_not_underflow(name):
    heads = [index - index % 3 + 1 if index % 3 else max(index - 2, 0) for index in range(150)]
    tree = tree_of([str(number) for number in range(1000, 1150)], heads)
    word_list = [SentencePair((word,), (word,)) for word in tree.words] * 3
    pair = SentencePair(tree.words, tree.words, tree, tree)
    found = train_and_align(make_aligner(name), [pair], word_list)
    assert found.fallbacks == []
    assert np.diag(found.items[0].mean).min() > 0.9


def test_an_over_long_pair_falls_back_to_the_hmm():
    long = chain(MAX_TREE_WORDS + 1)
    pairs = [*sample_pairs()[:5], SentencePair(long.words, long.words, long)]
    found = train_and_align(make_aligner("tree-to-string-clone"), pairs)
    assert found.fallbacks == [5]
    assert found.items[5].mean.shape == (len(long), len(long))


@given(trees(25))
def test_wide_nodes_are_grouped_and_lose_no_word(tree):
    nodes = to_nodes(tree, 3)
    assert max(map(len, nodes.children)) <= 3
    below = sorted(child for children in nodes.children for child in children)
    assert below == list(range(len(nodes.labels) - 1))


@given(generators)
def test_the_orders_of_a_group_sum_to_one(generator):
    table, model = OrderTable(), OrderModel(4, smoothing=2)
    table.add([(0, 1, 2, 1)])
    model.estimate(table, generator.random(table.size) * (model.weights(table) > 0))
    weights = model.weights(table)
    total = sum(math.prod(weights[at] for _, at in events) for _, events in orders("abcd", 0))
    assert total == pytest.approx(1)


@pytest.mark.parametrize("name", ["ibm2", "hmm", "tree-to-string-clone", "tree-to-tree-clone"])
def test_results_do_not_depend_on_the_thread_count(name, monkeypatch):
    monkeypatch.setattr("cmtb_plugin.alignment.grid._CELLS_IN_A_BLOCK", 1_000)
    results = []
    for threads in (1, 4):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found = train_and_align(make_aligner(name), pairs_with_trees(100))
        results.append(np.concatenate([item.mean.ravel() for item in found.items]))
    assert_array_equal(*results)
