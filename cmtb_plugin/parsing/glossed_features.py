"""Features from glosses, in the conventions of the user's trees.

An averaged perceptron chooses each feature's value, or its absence. It starts out trusting the
table of labels, and learns where the trees rename, add or omit what the table gives.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cmtb_plugin.corpus.glosses import Gloss

Weights = dict[str, dict[str, float]]
"""By cue, then by outcome: `Case=Erg`, `Case=` for no case, or `Case` for the table's value."""

_PASSES = 8
_MOST_REPEATS = 3
_TRUST_IN_TABLE = 3.0
_MARGIN = 4.0


class Word(NamedTuple):
    form: str
    tag: str
    gloss: Gloss


def learn_features(examples: Iterable[tuple[Word, tuple[str, ...]]]) -> tuple[list[str], Weights]:
    """The features that the words have, such as Case=Erg, and the weights that choose them."""
    counts = Counter(examples)
    items = sorted({item for _, features in counts for item in features})
    values = values_by_name(items)
    examples = [example for example, n in counts.items() for _ in range(min(n, _MOST_REPEATS))]
    weights: Weights = defaultdict(lambda: defaultdict(float))
    delays: Weights = defaultdict(lambda: defaultdict(float))
    generator, steps = random.Random(0), _PASSES * len(examples)
    for step in range(steps):
        if not step % len(examples):
            generator.shuffle(examples)
        word, features = examples[step % len(examples)]
        truth = _by_name(features)
        margins = {f"{name}={truth.get(name, '')}": -_MARGIN for name in values}
        guess = _by_name(features_of(word, values, weights, margins))
        given = _by_name(word.gloss.features)
        for name in sorted(name for name in values if truth.get(name) != guess.get(name)):
            for value, sign in ((truth.get(name, ""), 1), (guess.get(name, ""), -1)):
                changed = [(cue, f"{name}={value}") for cue in _cues(word)]
                if value and value == given.get(name):
                    changed += [("table", name), (f"table {word.tag}", name)]
                for cue, outcome in changed:
                    weights[cue][outcome] += sign
                    delays[cue][outcome] += sign * step / steps
    return items, {
        cue: {outcome: round(weight - delays[cue][outcome], 2) for outcome, weight in row.items()}
        for cue, row in weights.items()
    }


def features_of(
    word: Word,
    values: dict[str, list[str]],
    weights: Weights,
    head_starts: dict[str, float] | None = None,
) -> tuple[str, ...]:
    """`values` holds the features that the trees use. No other is given."""
    scores: defaultdict[str, float] = defaultdict(float, head_starts or {})
    for cue in (*_cues(word), "table", f"table {word.tag}"):
        for outcome, weight in weights.get(cue, {}).items():
            scores[outcome] += weight
    given = _by_name(word.gloss.features)
    chosen = []
    for name, known in values.items():
        options = [f"{name}={value}" for value in ("", *known)]
        if name in given:
            options.append(f"{name}={given[name]}")
            scores[options[-1]] += _TRUST_IN_TABLE + scores[name]
        chosen.append(max(options, key=scores.__getitem__))
    return tuple(sorted((item for item in chosen if not item.endswith("=")), key=str.lower))


def values_by_name(items: Iterable[str]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for name, _, value in (item.partition("=") for item in items):
        values[name].append(value)
    return dict(values)


def _by_name(features: Iterable[str]) -> dict[str, str]:
    return {name: value for name, _, value in (item.partition("=") for item in features)}


def _cues(word: Word) -> list[str]:
    form, tag, gloss = word
    grammar = [*gloss.labels, *gloss.features]
    names = _by_name(gloss.features)
    absent = [
        f"no {name}" for name in ("Case", "Number", "Person", "VerbForm") if name not in names
    ]
    return [
        "any",
        tag,
        f"form {form.lower()}",
        f"{tag} reading {gloss.reading}",
        f"{tag} -{form[-1:]}",
        f"{tag} -{form[-2:]}",
        *grammar,
        *(f"{tag} {cue}" for cue in (*grammar, *absent)),
    ]
