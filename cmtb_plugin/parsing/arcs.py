"""The tag, features, head and label of each word in a batch, chosen together."""

import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.parsing.affixes import with_affixes
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.constraints import constrained_arcs
from cmtb_plugin.parsing.decoder import decode_batch
from cmtb_plugin.parsing.doubt import probability_of
from cmtb_plugin.parsing.engine import IMPOSSIBLE, Engine, Scores
from cmtb_plugin.parsing.features import glossed_columns, likely_features, with_feature
from cmtb_plugin.parsing.labels import Labels
from cmtb_plugin.parsing.rules import EVERY, TAG, Traits, is_ud
from cmtb_plugin.parsing.valid_trees import Choices, Evidence, make_valid, rules_of

_TAG_WEIGHT = 0.35
"""The network has read the tags before it scores the labels, so in full they would count twice."""
_bends_rules = functools.lru_cache(10_000)(re.compile("Polarity=Neg|Poss=Yes|ExtPos=").search)
_OUTER_TAG = re.compile(r"ExtPos=([^|]*)")


class Arcs:
    """`heads`, `labels`, `tags` and `features` have an item for each word. What the sentences have
    is taken as given: their tags and features, and with `keep` their heads and labels."""

    def __init__(self, engine: Engine, batch: Batch, scores: Scores, keep: bool = False) -> None:
        self._engine, self._batch, self._scores, self._keep = engine, batch, scores, keep
        self._names, self._starts = Labels(engine), [0, *batch.lengths.cumsum().tolist()]
        self._given_tags = np.array(batch.column("tags"), object)
        self._given_features = np.array(batch.column("features"), object)
        self._given_labels = batch.column("labels") if keep else []
        self._rules = rules_of(self._names.names, engine.inventory.tags, self._given_labels)
        has_glosses = engine.card.glosses and "Gloss=" in "".join(batch.column("misc"))
        self.glossed = glossed_columns(engine.card) if has_glosses else None

        self._first = self._chosen = self._without_rules()
        self._features = self._given_features.copy()
        self._guess_features(self._given_features == BLANK)
        if has_rules := is_ud(self._names.names):
            self._chosen = self._with_rules()
            self._guess_features(
                (self._given_features == BLANK) & (self._chosen.tags != self._first.tags)
            )
        self.heads, self.tags, self.features = (
            self._chosen.heads,
            self._tags(),
            self._features.tolist(),
        )
        self.labels = np.array(self._rules.label_names, object)[self._chosen.labels].tolist()
        if has_rules:
            self._fit_features()

    def head_probabilities(self, temperature: float) -> np.ndarray:
        return probability_of(self.heads, self.head_scores, temperature)

    def label_probabilities(self, temperature: float, of_heads: np.ndarray) -> np.ndarray:
        scores, labels = self._scores_of_labels, self._chosen.labels
        is_scored = labels < scores.shape[1]
        found = probability_of(labels * is_scored, scores, temperature) * is_scored
        # The root's label is wrong whenever its head is.
        found = np.where(self.heads == 0, found * of_heads, found)
        return np.where(np.array(self._given_labels) == BLANK, found, 1) if self._keep else found

    @functools.cached_property
    def _scores_of_labels(self) -> np.ndarray:
        scores, (moved,) = self._label_scores.copy(), np.nonzero(self.heads != self._first.heads)
        if len(moved):
            scores[moved] = self._names.scores(self._scores, self.heads[moved], moved)
        return scores

    def _without_rules(self) -> Choices:
        batch, scores, rules = self._batch, self._scores, self._rules
        arcs = constrained_arcs(batch, scores, self._names) if self._keep else scores.arcs
        heads = decode_batch(arcs, batch.lengths)[batch.is_word]
        self.head_scores, self._label_scores = (
            arcs[batch.is_word],
            self._names.scores(scores, heads),
        )
        labels = self._label_scores.argmax(axis=1)
        if self._keep:
            labels = _numbers(self._given_labels, rules.label_names, labels)
        tags = len(rules.tag_names) - 1 if scores.tags is None else scores.tags.argmax(axis=1)
        return Choices(heads, labels, _numbers(batch.column("tags"), rules.tag_names, tags))

    def _with_rules(self) -> Choices:
        rules, first, scores = self._rules, self._first, self._scores
        tags = np.full((len(first.tags), len(rules.tag_names)), IMPOSSIBLE, np.float32)
        if scores.tags is not None:
            tags[:, : scores.tags.shape[1]] = _TAG_WEIGHT * scores.tags
        more_labels = functools.partial(self._names.scores, scores)
        rows = self.head_scores, tags, self._label_scores
        unusual = np.zeros(len(tags), bool)
        unusual[_having("ExtPos=", self._given_features.tolist())] = True
        evidence = Evidence(self._batch.is_word, *rows, more_labels)
        return make_valid(rules, first, evidence, self._traits, unusual)

    def _tags(self) -> list[str]:
        guesses = np.array(self._rules.tag_names, object)[self._chosen.tags]
        return np.where(self._given_tags == BLANK, guesses, self._given_tags).tolist()

    def _guess_features(self, chosen: np.ndarray) -> None:
        """Those of the word's gloss, or else the network's."""
        scores, words = self._scores.features, np.flatnonzero(chosen).tolist()
        if not words or (scores is None and not self.glossed):
            return
        tags = list(map(self._tags().__getitem__, words))
        guesses = [BLANK] * len(words)
        if scores is not None:
            own, engine = scores[chosen], self._engine
            if affixes := engine.card.affixes:
                forms = list(map(self._batch.column("words").__getitem__, words))
                own = with_affixes(own, engine.inventory.features, affixes, forms, tags)
            guesses = likely_features(engine, own, tags, self._batch.language)
        if self.glossed:
            places, triples = self._batch.places, zip(words, tags, guesses, strict=True)
            guesses = [self.glossed.features(*places[x], tag) or guess for x, tag, guess in triples]
        self._features[chosen] = guesses

    def _traits(self, place: int) -> Traits:
        sentence, own = self._batch.sentences[place], slice(*self._starts[place : place + 2])
        rules, tags = self._rules, self._first.tags[own].tolist()
        traits = Traits(rules, has_arcs=self._keep)
        _note_features(traits, sentence, self._features[own].tolist(), tags)
        traits.domains = {
            word: (EVERY, EVERY, 1 << tags[word - 1])
            for word, tag in enumerate(sentence.tags, 1)
            if tag != BLANK or self._scores.tags is None
        }
        for word, label in enumerate(self._given_labels[own], 1):
            fitting = EVERY
            if universal_label(label) == "goeswith":
                traits.note_broken(word)
                fitting = rules.tags("X")
            if label != BLANK:
                fitting = traits.domains[word][TAG] if word in traits.domains else fitting
                traits.domains[word] = EVERY, 1 << rules.label_names.index(label), fitting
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
