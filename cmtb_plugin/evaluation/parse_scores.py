"""The scores of the CoNLL 2018 shared task, also without punctuation and on partial trees."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.matching import match_words, same_words

PUNCTUATION_TAGS = ("PUNCT", ".")
"""Of Universal Dependencies, and of the universal tag set before it."""

ATTACHMENT_METRICS = ("UAS", "LAS", "LAS_full")
METRICS = (*ATTACHMENT_METRICS, "UPOS", "UFeats", "Lemmas", "MLAS", "BLEX", "Words")

_ROOT = -1


class Tally(NamedTuple):
    """Of one metric, with a count for each gold sentence."""

    right: np.ndarray
    gold: np.ndarray
    predicted: np.ndarray

    @property
    def precision(self) -> float:
        return _per_cent(self.right.sum(), self.predicted.sum())

    @property
    def recall(self) -> float:
        return _per_cent(self.right.sum(), self.gold.sum())

    @property
    def f1(self) -> float:
        return _per_cent(2 * self.right.sum(), self.gold.sum() + self.predicted.sum())


class FeatureScores(NamedTuple):
    """Of single features, such as Case=Erg, whether universal or not."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class ParseScores:
    """F1 in per cent, which is accuracy where the words are the gold ones.

    A score that no word decides is NaN.
    """

    uas: float
    las: float
    las_full: float
    """LAS on whole labels, such as nmod:poss."""
    upos: float
    ufeats: float
    lemmas: float
    mlas: float
    blex: float
    words: float
    sentences: float
    features: FeatureScores

    def named(self) -> dict[str, float]:
        """Those of `cmtb score`."""
        scores = {name: getattr(self, name.lower()) for name in (*METRICS, "Sentences")}
        return {name: score for name, score in scores.items() if not math.isnan(score)}


def score_trees(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], punctuation: bool = False
) -> ParseScores:
    """`punctuation` says whether it counts in UAS and LAS. It always does in the columns' scores.

    A head, label or tag that the gold trees leave blank is not scored.
    """
    for name, trees in (("gold", gold), ("predicted", predicted)):
        if not trees:
            raise CmtbError(f"there is no {name} tree to score.")
    matches, sentences = (
        (None, 100.0) if same_words(gold, predicted) else match_words(gold, predicted)
    )
    tallies = tally(gold, predicted, punctuation, matches)
    single = tallies["Features"]
    return ParseScores(
        **{metric.lower(): tallies[metric].f1 for metric in METRICS},
        sentences=sentences,
        features=FeatureScores(single.precision, single.recall, single.f1),
    )


def tally(
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
    punctuation: bool = False,
    matches: Mapping[int, int] | None = None,
) -> dict[str, Tally]:
    """Of the `METRICS`, and of "Features". Without `matches`, both sides have the same words."""
    truths = list(_words(gold))
    numbers = dict(enumerate(range(len(truths)))) if matches is None else matches
    counts = [{name: [0, 0, 0] for name in (*METRICS, "Features")} for _ in gold]
    for truth in truths:
        for metric in truth.metrics(punctuation):
            counts[truth.sentence][metric][1] += 1
        counts[truth.sentence]["Features"][1] += len(truth.features)
    row = 0
    for number, word in enumerate(_words(predicted, {**numbers, _ROOT: _ROOT})):
        claimed = word.metrics(punctuation, partial=False)
        if number in numbers:
            truth = truths[numbers[number]]
            row, scored = truth.sentence, truth.metrics(punctuation)
            claimed -= truth.undecided
            if matches is None:
                # On gold words, the gold tags alone say what is punctuation.
                claimed.difference_update(ATTACHMENT_METRICS)
                claimed |= scored.intersection(ATTACHMENT_METRICS)
            for metric, is_right in _judge(truth, word).items():
                counts[row][metric][0] += is_right and metric in scored
            counts[row]["Features"][0] += len(truth.features & word.features)
        for metric in claimed:
            counts[row][metric][2] += 1
        counts[row]["Features"][2] += len(word.features)
    return {
        name: Tally(*np.array([row[name] for row in counts], np.int64).reshape(-1, 3).T)
        for name in (*METRICS, "Features")
    }


class _Word(NamedTuple):
    sentence: int
    lemma: str
    tag: str
    features: frozenset[str]
    universal_features: frozenset[str]
    head: int | None
    label: str
    is_content: bool
    function_words: list[tuple[int | None, str, str, frozenset[str]]]

    @property
    def undecided(self) -> set[str]:
        """The metrics for which this word, as a gold word, has no answer."""
        metrics = {"UPOS", "MLAS"} if self.tag == BLANK else set()
        if self.head is None or self.label == BLANK:
            metrics |= {"LAS", "LAS_full", "MLAS", "BLEX"}
        return metrics | {"UAS"} if self.head is None else metrics

    def metrics(self, punctuation: bool, partial: bool = True) -> set[str]:
        """Those in which the word counts."""
        metrics = {"UPOS", "UFeats", "Lemmas", "Words"}
        if punctuation or self.tag not in PUNCTUATION_TAGS:
            metrics.update(ATTACHMENT_METRICS)
        if self.is_content:
            metrics |= {"MLAS", "BLEX"}
        return metrics - self.undecided if partial else metrics


def _words(
    sentences: Sequence[Sentence], gold_numbers: Mapping[int, int] | None = None
) -> Iterator[_Word]:
    """They refer to each other by their numbers in the gold text, or by None."""
    from udtools.udeval import CONTENT_DEPRELS, FUNCTIONAL_DEPRELS, UNIVERSAL_FEATURES

    def in_gold(number: int) -> int | None:
        return number if gold_numbers is None else gold_numbers.get(number)

    starts = itertools.accumulate(map(len, sentences), initial=0)
    for row, (start, sentence) in enumerate(zip(starts, sentences, strict=False)):
        words = []
        for index, head in enumerate(sentence.heads):
            features = frozenset(sentence.features[index].split("|")) - {BLANK}
            words.append(
                _Word(
                    row,
                    sentence.lemmas[index],
                    sentence.tags[index],
                    features,
                    frozenset(f for f in features if f.partition("=")[0] in UNIVERSAL_FEATURES),
                    None if head is None else in_gold(start + head - 1 if head else _ROOT),
                    sentence.labels[index],
                    universal_label(sentence.labels[index]) in CONTENT_DEPRELS,
                    [],
                )
            )
        for index, (word, head) in enumerate(zip(words, sentence.heads, strict=True)):
            if head and (label := universal_label(word.label)) in FUNCTIONAL_DEPRELS:
                described = in_gold(start + index), label, word.tag, word.universal_features
                words[head - 1].function_words.append(described)
        yield from words


def _judge(truth: _Word, word: _Word) -> dict[str, bool]:
    attached = truth.head == word.head
    labelled = attached and universal_label(truth.label) == universal_label(word.label)
    tagged = truth.tag == word.tag
    inflected = truth.universal_features == word.universal_features
    lemmatized = truth.lemma in (BLANK, word.lemma)
    return {
        "UAS": attached,
        "LAS": labelled,
        "LAS_full": attached and truth.label == word.label,
        "UPOS": tagged,
        "UFeats": inflected,
        "Lemmas": lemmatized,
        "MLAS": labelled and tagged and inflected and truth.function_words == word.function_words,
        "BLEX": labelled and lemmatized,
        "Words": True,
    }


def _per_cent(part: int, whole: int) -> float:
    return float(100 * part / whole) if whole else math.nan
