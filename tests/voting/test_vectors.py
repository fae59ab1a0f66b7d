import random

import numpy as np

from cmtb_plugin.parsing.encoder_inputs import spelling_ids
from cmtb_plugin.voting.vectors import spelling_table


def test_words_that_keep_the_same_company_start_out_alike():
    generator = random.Random(0)
    words = ["".join(generator.choices("abdefgiklmnoprstu", k=6)) for _ in range(200)]
    nouns, verbs = words[:100], words[100:]
    pick = generator.choice
    text = [(pick(nouns), "bi", "dafa", pick(verbs), "ci", pick(nouns)) for _ in range(4000)]
    table = spelling_table(text)
    vectors = np.array([table[list(spelling_ids(word))].sum(axis=0) for word in words])
    likeness = vectors @ vectors.T - 1e6 * np.eye(200)
    assert ((likeness.argmax(axis=1) < 100) == (np.arange(200) < 100)).all()
    assert spelling_table(text[:100]) is None
