"""Learning features from tags and affixes: a sparse logistic regression for each."""

import warnings
from collections import Counter
from collections.abc import Iterable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.parsing.affixes import ALWAYS, Affixes, cues
from cmtb_plugin.voting.training_set import Example

_INVERSE_PENALTY = 20


def learn_affixes(examples: Iterable[Example], start: Affixes | None = None) -> Affixes | None:
    """`start` stays if it has learnt from more words."""
    counts = Counter(
        (word.lower(), tag, features)
        for sentence, weights, _ in examples
        for word, tag, features, weight in zip(
            sentence.words, sentence.tags, sentence.features, weights.features, strict=True
        )
        if weight and tag != BLANK
    )
    if not counts or (start and start["words"] > counts.total()):
        return start
    vectorizer = CountVectorizer(analyzer=lambda entry: cues(*entry[:2]), dtype=np.float64)
    inputs, names = vectorizer.fit_transform(counts), vectorizer.get_feature_names_out()
    given = [set(features.split("|")) - {BLANK} for _, _, features in counts]
    weights: dict[str, dict[str, float]] = {ALWAYS: {}}
    model = LogisticRegression(
        C=_INVERSE_PENALTY, solver="liblinear", fit_intercept=False, tol=1e-2, random_state=0
    )
    # Python 3.10 has no scikit-learn 1.8, which names the L1 penalty in another way.
    model.set_params(**{"penalty": "l1"} if model.l1_ratio is None else {"l1_ratio": 1})
    for feature in sorted(set().union(*given)):
        if all(answers := [feature in own for own in given]):
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            (found,) = model.fit(inputs, answers, list(counts.values())).coef_.round(2)
        for cue in found.nonzero()[0]:
            weights.setdefault(names[cue], {})[feature] = float(found[cue])
    return {"words": counts.total(), "weights": weights}
