"""A log-linear model that chooses among options, starting from the default's choice.

The default's option has a head start, and all weights start at zero. So the model overrules the
default only where the trees give it a reason, and little data changes little.
"""

import math
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Weights = dict[str, float]

HEAD_START = 3.0

_EPOCHS = 8
_LEARNING_RATE = 0.3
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
    return Option(HEAD_START if default else -HEAD_START, features)


def answered(yes: Option, answer: bool) -> Example:
    return Example((Option(0.0, ()), yes), answer)


def score(option: Option, weights: Weights) -> float:
    return sum(filter(None, map(weights.get, option.features)), option.head_start)


def fit(examples: Iterable[Example]) -> Weights:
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
    return {
        feature: round(weight, 3)
        for feature, weight in sorted(weights.items())
        if abs(weight) > _NEGLIGIBLE_WEIGHT
    }
