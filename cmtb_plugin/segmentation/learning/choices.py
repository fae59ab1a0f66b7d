"""A log-linear model that chooses among options, starting from the default's choice.

The default's option has a head start, and all weights start at zero. So the model overrules the
default only where the trees give it a reason, and little data changes little.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Weights = dict[str, float]

_HEAD_START = 3.0
_FOLDS = 4
_SCALES = (0.0, 0.5, 0.75, 1.0)
_PLENTY = 20_000
"""This many examples need no cross-validation."""
_EPOCHS = 8
_LEARNING_RATE = 0.15
# Damps the first steps of a feature, so that one odd example does not make a rule.
_INITIAL_SQUARES = 0.3
_NEGLIGIBLE_ERROR = 0.01
_NEGLIGIBLE_WEIGHT = 0.02


class Option(NamedTuple):
    head_start: float
    features: Sequence[str]


class Example(NamedTuple):
    options: Sequence[Option]
    right: int


def yes_or_no(default: bool, features: Sequence[str]) -> Option:
    """The option "yes", which wins if its score is above zero."""
    return Option(_HEAD_START if default else -_HEAD_START, features)


def answered(yes: Option, answer: bool) -> Example:
    return Example((Option(0.0, ()), yes), answer)


def score(option: Option, weights: Weights) -> float:
    return sum(filter(None, map(weights.get, option.features)), option.head_start)


def fit(examples: Iterable[Example]) -> Weights:
    """The weights, scaled down as far as held-out examples show that they cannot be trusted."""
    examples = list(examples)
    trust = _trust(examples) if len(examples) < _PLENTY else 1.0
    return {
        feature: round(trust * weight, 3)
        for feature, weight in sorted(_likeliest(examples).items())
        if abs(trust * weight) > _NEGLIGIBLE_WEIGHT
    }


def _trust(examples: list[Example]) -> float:
    """The scale that surely mends the most more than it breaks, by cross-validation."""
    mended, broken = Counter[float](), Counter[float]()
    for fold in range(_FOLDS):
        start, end = len(examples) * fold // _FOLDS, len(examples) * (fold + 1) // _FOLDS
        weights = _likeliest(examples[:start] + examples[end:])
        for options, right in examples[start:end]:
            parts = [(o.head_start, score(o, weights) - o.head_start) for o in options]
            is_right = {}
            for scale in _SCALES:
                scores = [head_start + scale * learned for head_start, learned in parts]
                is_right[scale] = scores.index(max(scores)) == right
            mended.update(s for s in _SCALES if is_right[s] > is_right[0])
            broken.update(s for s in _SCALES if is_right[s] < is_right[0])
    # The root is the standard deviation of the difference, if mending were mere chance.
    return max(_SCALES, key=lambda s: mended[s] - broken[s] - math.sqrt(mended[s] + broken[s]))


def _likeliest(examples: list[Example]) -> Weights:
    """Maximum likelihood, by AdaGrad (Duchi et al. 2011)."""
    examples = list(examples)
    weights: Weights = {}
    squares: Weights = {}
    shuffle = random.Random(0).shuffle
    for _ in range(_EPOCHS):
        shuffle(examples)
        for options, right in examples:
            scores = [score(option, weights) for option in options]
            highest = max(scores)
            odds = [math.exp(value - highest) for value in scores]
            total = sum(odds)
            for index, option in enumerate(options):
                error = (index == right) - odds[index] / total
                if abs(error) < _NEGLIGIBLE_ERROR:
                    continue
                for feature in option.features:
                    square = squares[feature] = squares.get(feature, _INITIAL_SQUARES) + error**2
                    step = _LEARNING_RATE * error / math.sqrt(square)
                    weights[feature] = weights.get(feature, 0.0) + step
    return weights
