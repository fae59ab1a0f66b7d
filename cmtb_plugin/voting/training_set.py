"""What a parser is trained on, as a plain value and as a CoNLL-U file that a user can edit."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from cmtb_plugin.corpus.conll import format_conllu, parse_conllu, read_annotated
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.tables import Lexicon
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached

_CACHE_VERSION = 2
_MISC_KEYS = ("Weight", "TagWeight", "FeatWeight")
_REPEATS = "repeats"
_MOST_REPEATS = 1_000


class Weights(NamedTuple):
    """How much each word counts in each part of the loss."""

    arcs: tuple[float, ...]
    """For its head and its label."""
    tags: tuple[float, ...]
    features: tuple[float, ...]
    """Where this is above 0, a FEATS of _ says that the word has none."""

    @classmethod
    def of(cls, sentence: Sentence) -> "Weights":
        """A sentence without any feature is taken to be not annotated for them."""
        ones, has_features = (1.0,) * len(sentence), set(sentence.features) != {BLANK}
        return cls(ones, ones, tuple(float(has_features and tag != BLANK) for tag in sentence.tags))


class Example(NamedTuple):
    """A tree, perhaps partial. A head, label or tag that is _ teaches nothing."""

    sentence: Sentence
    weights: Weights
    repeats: int = 1
    """How often it is shown in one pass."""

    @classmethod
    def of(cls, sentence: Sentence) -> "Example":
        return cls(sentence, Weights.of(sentence))

    def as_sentence(self) -> Sentence:
        """With the weights in MISC, where they are not the usual ones."""
        sentence = self.sentence
        for key, own, usual in zip(_MISC_KEYS, self.weights, Weights.of(sentence), strict=True):
            if own != usual:
                sentence = sentence.with_misc(key, [f"{weight:.2f}" for weight in own])
        comments = ((0, f"# {_REPEATS} = {self.repeats}"),) * (self.repeats != 1)
        return replace(sentence, other_lines=comments + sentence.other_lines)

    @classmethod
    def from_sentence(cls, sentence: Sentence) -> "Example":
        weights = (
            tuple(_weight(sentence, index, key, weight) for index, weight in enumerate(usual))
            for key, usual in zip(_MISC_KEYS, Weights.of(sentence), strict=True)
        )
        repeats = sentence.comment(_REPEATS) or "1"
        if not (repeats.isdecimal() and int(repeats) <= _MOST_REPEATS):
            raise CmtbError(
                f"{sentence.where}: {_REPEATS} is {repeats!r}, "
                f"not a whole number up to {_MOST_REPEATS:,}."
            )
        lines = tuple(x for x in sentence.other_lines if not x[1].startswith(f"# {_REPEATS} ="))
        return cls(replace(sentence, other_lines=lines), Weights(*weights), int(repeats))


@dataclass(frozen=True, eq=False, kw_only=True)
class Attachments:
    """What was built along with the trees. The model gets it once, before the first step."""

    lexicon: Lexicon | None = None
    view: View | None = None
    spelling: np.ndarray | None = None
    """What the table of words and affixes starts from."""
    kept: float = 0.0
    """The share that the weights which training started from have in the finished model."""
    card: dict[str, Any] = field(default_factory=dict)
    """Fields of the model's `Card`."""


@dataclass(frozen=True)
class TrainingSet:
    examples: list[Example]
    attachments: Attachments = field(default_factory=Attachments)

    @classmethod
    def of(cls, sentences: Iterable[Sentence], **attachments: Any) -> "TrainingSet":
        return cls(list(map(Example.of, sentences)), Attachments(**attachments))

    def sentences(self) -> Iterator[Sentence]:
        return map(Example.as_sentence, self.examples)

    def at_least(self, words: int) -> "TrainingSet":
        """Repeated until a pass has this many words that teach something."""
        size = sum(len(own.sentence) for own in shown(self.examples) if any(map(any, own.weights)))
        times = max(round(words / size), 1) if size else 1
        return replace(
            self, examples=[e._replace(repeats=e.repeats * times) for e in self.examples]
        )

    def attaching(self, **attachments: Any) -> "TrainingSet":
        return replace(self, attachments=replace(self.attachments, **attachments))


def cached_training_set(key: Iterable[object], build: Callable[[], TrainingSet]) -> TrainingSet:
    """For one without a lexicon. An interrupted training goes on with the very same trees."""

    def stored() -> Bundle:
        built = build()
        own = built.attachments
        trees = "".join(map(format_conllu, built.sentences()))
        view = own.view and own.view.to_json()
        return {"trees": trees, **vars(own), "view": view}

    found = cached("training-sets", _CACHE_VERSION, key, stored)
    sentences = parse_conllu(enumerate(found.pop("trees").split("\n"), 1), "the training set")
    found["view"] = found["view"] and View(**found["view"])
    return TrainingSet(list(map(Example.from_sentence, sentences)), Attachments(**found))


def read_examples(path: PathLike) -> list[Example]:
    return list(map(Example.from_sentence, read_annotated(path)))


def shown(examples: Iterable[Example]) -> list[Example]:
    """One pass: each example as often as it is to be repeated."""
    return [example for example in examples for _ in range(example.repeats)]


def _weight(sentence: Sentence, index: int, key: str, usual: float) -> float:
    text = sentence.misc_value(index, key)
    try:
        weight = usual if text is None else float(text.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise CmtbError(f"{sentence.where_is(index)}: {key} is {text!r}, not a number from 0 up.")
    return weight
