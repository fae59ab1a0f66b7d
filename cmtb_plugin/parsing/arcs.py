"""The tag, features, head and label of each word in a batch, chosen together."""

import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.constraints import constrained_arcs
from cmtb_plugin.parsing.decoder import decode_batch
from cmtb_plugin.parsing.doubt import probability_of
from cmtb_plugin.parsing.engine import IMPOSSIBLE, Engine, Scores
from cmtb_plugin.parsing.features import glossed_columns, likely_features, with_feature
from cmtb_plugin.parsing.labels import Labels
from cmtb_plugin.parsing.rules import EVERY, Traits, is_ud
from cmtb_plugin.parsing.valid_trees import Choices, Evidence, make_valid, rules_of

_TAG_WEIGHT = 0.5
"""The network has read the tags before it scores the labels, so in full they would count twice."""
_bends_rules = functools.lru_cache(10_000)(re.compile("Polarity=Neg|Poss=Yes|ExtPos=").search)
_OUTER_TAG = re.compile(r"ExtPos=([^|]*)")


class Arcs:
    """Each attribute has an item for each word. What the sentences have is taken as given: their
    tags and features, and with `keep` their heads and labels."""

    def __init__(self, engine: Engine, batch: Batch, scores: Scores, keep: bool = False) -> None:
        self._engine, self._batch, self._scores, self._keep = engine, batch, scores, keep
        self._names = names = Labels(engine)
        has_glosses = engine.card.glosses and "Gloss=" in "".join(batch.column("misc"))
        self.glossed = glossed_columns(engine.card) if has_glosses else None
        self._starts = [0, *batch.lengths.cumsum().tolist()]
        self._given_tags, self._given_features = batch.column("tags"), batch.column("features")
        self._given_labels = batch.column("labels") if keep else [BLANK] * self._starts[-1]
        given_labels = set(self._given_labels) - {BLANK}
        self._rules = rules = rules_of(names.names, engine.inventory.tags, given_labels)

        arcs = constrained_arcs(batch, scores, names) if keep else scores.arcs
        heads = decode_batch(arcs, batch.lengths)[batch.is_word]
        self.head_scores, self._label_scores = arcs[batch.is_word], names.scores(scores, heads)
        labels = self._label_scores.argmax(axis=1)
        if given_labels:
            labels = _numbers(self._given_labels, rules.label_names, labels)
        self._first = Choices(heads, labels, self._first_tags())
        self._adopt(self._first)
        self.features = self._features(range(len(heads)))
        if is_ud(names.names):
            self._make_valid()

    def head_probabilities(self, temperature: float) -> np.ndarray:
        return probability_of(self.heads, self.head_scores, temperature)

    def label_probabilities(self, temperature: float, of_heads: np.ndarray) -> np.ndarray:
        scores, labels = self._scores_of_labels, self._chosen.labels
        is_scored = labels < scores.shape[1]
        found = probability_of(labels * is_scored, scores, temperature) * is_scored
        # The root's label is wrong whenever its head is.
        found = np.where(self.heads == 0, found * of_heads, found)
        return np.where(np.array(self._given_labels) == BLANK, found, 1)

    @functools.cached_property
    def _scores_of_labels(self) -> np.ndarray:
        scores, (moved,) = self._label_scores.copy(), np.nonzero(self.heads != self._first.heads)
        if len(moved):
            scores[moved] = self._names.scores(self._scores, self.heads[moved], moved)
        return scores

    def _adopt(self, choices: Choices) -> None:
        self._chosen, self.heads, tag_names = choices, choices.heads, self._rules.tag_names
        self.labels = list(map(self._rules.label_names.__getitem__, choices.labels.tolist()))
        pairs = zip(self._given_tags, choices.tags.tolist(), strict=True)
        self.tags = [tag_names[own] if given == BLANK else given for given, own in pairs]

    def _first_tags(self) -> np.ndarray:
        names, scores = self._rules.tag_names, self._scores.tags
        guesses = len(names) - 1 if scores is None else scores.argmax(axis=1)
        return _numbers(self._given_tags, names, guesses)

    def _features(self, words: Sequence[int]) -> list[str]:
        """The user's, or else those of the word's gloss, or else the network's."""
        given, tags = ([cells[x] for x in words] for cells in (self._given_features, self.tags))
        guesses = given
        if self._scores.features is not None:
            guesses = likely_features(self._engine, self._scores.features[list(words)], tags)
        if glossed := self.glossed:
            places, triples = self._batch.places, zip(words, tags, guesses, strict=True)
            guesses = [glossed.features(*places[x], tag) or guess for x, tag, guess in triples]
        return [guess if own == BLANK else own for own, guess in zip(given, guesses, strict=True)]

    def _make_valid(self) -> None:
        rules, first, scores = self._rules, self._first, self._scores
        is_guessed = np.array([tag == BLANK for tag in self._given_tags]) & (
            scores.tags is not None
        )
        tags = np.where(np.arange(len(rules.tag_names)) == first.tags[:, None], 0, IMPOSSIBLE)
        if scores.tags is not None:
            tags[is_guessed, : scores.tags.shape[1]] = _TAG_WEIGHT * scores.tags[is_guessed]
        more_labels = functools.partial(self._names.scores, scores)
        evidence = Evidence(
            self._batch.is_word, self.head_scores, tags, self._label_scores, more_labels
        )
        unusual = np.zeros(len(tags), bool)
        unusual[_having("ExtPos=", self._given_features)] = True
        found = make_valid(rules, first, evidence, self._traits, unusual)
        if found is not first:
            self._adopt(found)
        retagged = np.flatnonzero(found.tags != first.tags).tolist()
        for word, features in zip(retagged, self._features(retagged), strict=True):
            self.features[word] = features
        self._fit_features()

    def _traits(self, place: int) -> Traits:
        sentence, own = self._batch.sentences[place], slice(*self._starts[place : place + 2])
        rules, tags = self._rules, self._first.tags[own].tolist()
        traits = Traits(rules, has_arcs=self._keep)
        _note_features(traits, sentence, self.features[own], tags)
        for word, (label, tag) in enumerate(
            zip(self._given_labels[own], sentence.tags, strict=True), 1
        ):
            fixed = 1 << tags[word - 1] if tag != BLANK or self._scores.tags is None else EVERY
            if label != BLANK:
                if universal_label(label) == "goeswith":
                    traits.note_broken(word)
                    fixed = rules.tags("X") if fixed == EVERY else fixed
                traits.domains[word] = EVERY, 1 << rules.label_names.index(label), fixed
            elif fixed != EVERY:
                traits.domains[word] = EVERY, EVERY, fixed
        return traits

    def _fit_features(self) -> None:
        """Of the features that a model wrote, those that the tree has a say in."""
        rules, features = self._rules, self.features
        starts = np.repeat(self._starts[:-1], self._batch.lengths)
        parents = starts + self.heads - 1
        for word in _having("ExtPos=", features):
            outer = rules.tags("".join(_OUTER_TAG.findall(features[word])))
            fits = outer & rules.tags_of[self._chosen.labels[word]]
            if outer == rules.proper and word in parents[_having("fixed", self.labels)]:
                fits = False
            if not fits and self._given_features[word] == BLANK:
                features[word] = with_feature(features[word], "ExtPos", None)
        for word in _having("goeswith", self.labels):
            features[word] = self._given_features[word]
            if self.heads[word] and self._given_features[head := parents[word]] == BLANK:
                features[head] = with_feature(features[head], "Typo", "Yes")


def _note_features(traits: Traits, sentence: Sentence, found: list[str], tags: list[int]) -> None:
    """`found` has the sentence's own features, and the model's where it has none."""
    for word in itertools.compress(itertools.count(), map(_bends_rules, found)):
        if sentence.features[word] == BLANK:
            traits.note_guessed(word + 1, found[word], tags[word])
        else:
            traits.note_given(word + 1, found[word])
    for word in _having("Typo=Yes", sentence.features[:-1]):
        is_bare = sentence.features[word + 1] == sentence.lemmas[word + 1] == BLANK
        if is_bare and sentence.misc_value(word, "SpaceAfter") != "No":
            traits.note_broken(word + 2)


def _having(part: str, cells: Sequence[str]) -> list[int]:
    if part not in "".join(cells):
        return []
    return [word for word, cell in enumerate(cells) if part in cell]


def _numbers(given: list[str], names: tuple[str, ...], guesses: np.ndarray | int) -> np.ndarray:
    """A name that is not among `names` counts as the last."""
    numbers = {name: number for number, name in enumerate(names)} | {BLANK: -1}
    found = np.fromiter(map(numbers.get, given, itertools.repeat(len(names) - 1)), int)
    return np.where(found < 0, guesses, found)
