from collections import defaultdict

import numpy as np
from numpy.testing import assert_allclose

from cmtb_plugin.alignment.registry import make_aligner, train_and_align
from cmtb_plugin.alignment.words.ibm2_table import Positions
from cmtb_plugin.corpus.parallel import SentencePair


def textbook_model2(pairs, iterations, null):
    """Model 1 and then Model 2, in dictionaries. Gives each pair's posteriors."""
    translations, positions = defaultdict(lambda: 1.0), None

    def posteriors(source, target):
        n, m = len(source), len(target)
        prior = positions[n, m] if positions else np.full((n, m), 1 / n)
        linked = np.array([[translations[e, f] for f in target] for e in source]) * prior
        joint = np.vstack([[null * translations[None, f] for f in target], (1 - null) * linked])
        return joint / joint.sum(axis=0)

    for iteration in range(2 * iterations):
        counts, totals, seen = defaultdict(float), defaultdict(float), defaultdict(float)
        for pair in pairs:
            found = posteriors(pair.source, pair.target)
            seen[found[1:].shape] += found[1:]
            for e, row in zip([None, *pair.source], found, strict=True):
                for f, count in zip(pair.target, row, strict=True):
                    counts[e, f] += count
                    totals[e] += count
        translations = {(e, f): count / totals[e] for (e, f), count in counts.items()}
        if iteration >= iterations:
            positions = {size: cells / cells.sum(axis=0) for size, cells in seen.items()}
    return [posteriors(pair.source, pair.target)[1:] for pair in pairs]


def test_without_smoothing_it_is_the_textbooks_model_2():
    generator = np.random.default_rng(0)
    pairs = [
        SentencePair(*(tuple(generator.choice(list(x), generator.integers(1, 4))) for x in sides))
        for sides in [("abcde", "vwxyz")] * 30
    ]
    model = make_aligner({"type": "ibm2-table", "smoothing": 0, "iterations": 2})
    expected = textbook_model2(pairs, 2, model.null_probability)
    for found, own in zip(train_and_align(model, pairs).items, expected, strict=True):
        assert_allclose(found.forward, own, atol=1e-4)


def test_unseen_lengths_take_the_order_of_seen_ones():
    positions = Positions({(20, 20): 50 * np.eye(20)[::-1]}, smoothing=10)
    assert positions.probabilities((4, 4)).argmax(axis=0).tolist() == [3, 2, 1, 0]
