import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cmtb_plugin.alignment.grid import Grid
from cmtb_plugin.alignment.registry import make_aligner, train_and_align
from cmtb_plugin.alignment.words.hmm_kernels import MAX_JUMP, Jumps, forward_backward
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.parallel import SentencePair
from tests.support import generators, sample_pairs


@given(st.integers(1, 4), st.integers(1, 4), generators)
def test_forward_backward_equals_enumeration(words, steps, generator):
    emissions = generator.uniform(0.1, 1, (steps, words)).astype("f4")
    nulls = generator.uniform(0.1, 1, steps).astype("f4")
    weights = generator.uniform(0.1, 1, (3, 2 * MAX_JUMP + 1)).astype("f4")
    classes = generator.integers(1, 3, words).astype(np.uint32)
    null = 0.2

    def jump(state, word):
        row, bucket = classes[state - 1] if state else 0, MAX_JUMP + 1 - state
        return (row, bucket + word), weights[row, bucket + word] / weights[row, bucket:][
            : words + 1
        ].sum()

    posteriors, taken, total = np.zeros(emissions.shape), np.zeros(weights.shape), 0.0
    for path in itertools.product([None, *range(words)], repeat=steps):
        weight, state, jumps = 1.0, 0, []
        for step, word in enumerate(path):
            if word is None:
                weight *= null * nulls[step]
            else:
                jumps.append(jump(state, word))
                weight, state = weight * (1 - null) * emissions[step, word], word + 1
        jumps.append(jump(state, words))
        weight *= np.prod([probability for _, probability in jumps])
        total += weight
        for place, _ in jumps:
            taken[place] += weight
        for step, word in enumerate(path):
            if word is not None:
                posteriors[step, word] += weight

    counts = np.zeros((2, *weights.shape), "f4")
    forward_backward(emissions, nulls, null, Jumps(classes, weights, counts), 0)
    assert_allclose(emissions, posteriors / total, atol=1e-4)
    assert_allclose(counts[0], taken / total, atol=1e-4)


def test_plain_model_1_equals_the_textbook():
    pairs = sample_pairs()[:40]
    model = make_aligner({"type": "ibm1", "smoothing": 0, "iterations": 3})
    null, table = model.null_probability, defaultdict(lambda: 1.0)

    def posteriors(pair):
        source = [None, *map(lookup_form, pair.source)]
        prior = [null] + [(1 - null) / len(pair.source)] * len(pair.source)
        for f in map(lookup_form, pair.target):
            weights = np.array([table[e, f] for e in source]) * prior
            yield source, f, weights / weights.sum()

    for _ in range(model.iterations):
        counts, totals = defaultdict(float), defaultdict(float)
        for source, f, shares in itertools.chain.from_iterable(map(posteriors, pairs)):
            for e, share in zip(source, shares, strict=True):
                counts[e, f] += share
                totals[e] += share
        table = {(e, f): count / totals[e] for (e, f), count in counts.items()}

    for pair, found in zip(pairs, train_and_align(model, pairs).items, strict=True):
        assert_allclose(found.forward.T, [row[1:] for *_, row in posteriors(pair)], atol=1e-4)


sentences = st.lists(st.sampled_from("abcAB"), min_size=1, max_size=5).map(tuple)


@given(st.lists(st.builds(SentencePair, sentences, sentences), min_size=1, max_size=6))
def test_each_cell_of_a_grid_names_its_two_words(pairs):
    grid = Grid(pairs)
    source_types, target_types, source, target = grid.entries
    names = [(source_types[e], target_types[f]) for e, f in zip(source, target, strict=True)]
    assert len(set(names)) == len(names)
    assert [names[entry] for block in grid.blocks for entry in block.entries] == [
        (e.lower(), f.lower()) for pair in pairs for e in pair.source for f in pair.target
    ]


def test_spelling_links_names_that_are_seen_once():
    pair = SentencePair(("Okonkwo", "Zubizarreta"), ("Zubizarretas", "Okonkwo"))
    with_spelling, without = (
        train_and_align(make_aligner({"type": "ibm1", "spelling": weight}), [pair], sample_pairs())
        for weight in (2, 0)
    )
    assert with_spelling.items[0].mean[0, 1] > 0.8
    assert without.items[0].mean[0, 1] == pytest.approx(without.items[0].mean[0, 0], abs=0.01)
