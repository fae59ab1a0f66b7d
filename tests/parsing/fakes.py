"""An engine whose scores are looked up by word, so that tests need no network."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.engine import IMPOSSIBLE, Inventory, Scores

LABELS = ["root", "nsubj", "obj", "obl:mod", "obl:arg"]
FEATURES = ["Number=Sing", "NumType=Card", "Number=Plur"]
INVENTORY = Inventory(["NOUN", "VERB"], FEATURES, LABELS, ["root"], LABELS[1:])


@dataclass
class FakeEngine:
    """Scores are random, but depend on a sentence's words alone. `arcs` and `labels` add to them.

    Their keys are (word, head) and (word, head, label).
    """

    arcs: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    noise: float = 1.0
    card: Card = field(
        default_factory=lambda: Card(feature_tags={"Number": ["_"], "NumType": ["_"]})
    )
    language: str = "sv"
    inventory: Inventory = INVENTORY

    def tables(self, sentence):
        """Scores of arcs, (words, heads), and of labels, (words, heads, labels)."""
        generator = np.random.default_rng(zlib.crc32(" ".join(sentence.words).encode()))
        shape = len(sentence), len(sentence) + 1, len(LABELS)
        arcs, labels = (self.noise * generator.normal(size=size) for size in (shape[:2], shape))
        for index, word in enumerate(sentence.words):
            for head in range(len(sentence) + 1):
                arcs[index, head] += self.arcs.get((word, head), 0)
                labels[index, head] += [self.labels.get((word, head, x), 0) for x in LABELS]
            arcs[index, index + 1] = IMPOSSIBLE
        return arcs, labels

    def score(self, batch):
        count, width = batch.is_word.shape
        arcs, rows = np.full((count, width, width + 1), IMPOSSIBLE, np.float32), []
        for padded, sentence in zip(arcs, batch.sentences, strict=True):
            padded[: len(sentence), : len(sentence) + 1], labels = self.tables(sentence)
            rows.extend(labels)

        def label_scores(heads, words=None):
            words = range(len(rows)) if words is None else words
            return np.array([rows[word][head] for word, head in zip(words, heads, strict=True)])

        return Scores(
            arcs,
            label_scores,
            tags=np.tile([1.0, 0.0], (len(rows), 1)),
            features=np.tile([2.0, 3.0, 1.0], (len(rows), 1)),
        )


def partial(words, heads=None, labels=None, **columns):
    sentence = Sentence.from_words(words.split())
    labels = tuple(labels.split()) if labels else sentence.labels
    return replace(sentence, heads=tuple(heads or sentence.heads), labels=labels, **columns)


UD_LABELS = [*sorted(UNIVERSAL_LABELS), "nsubj:outer", "nsubj:pass", "obl:mod", "flat:name"]
UD_FEATURES = ["Polarity=Neg", "Poss=Yes", "ExtPos=ADV", "ExtPos=PROPN", "Typo=Yes", "Case=Nom"]


class RandomEngine:
    """Scores of everything are random. A tag that it is handed changes them, as a network's."""

    language = "sv"

    def __init__(self, labels=UD_LABELS, tags=None, features=UD_FEATURES, spread=3.0, **card):
        tags = tags or sorted(UNIVERSAL_TAGS)
        self.inventory = Inventory(tags, features, labels, ["root"], [*{*labels} - {"root"}])
        self.card, self.spread = Card(**card), spread

    def tables(self, sentence):
        """Scores of arcs, labels, tags and features."""
        seed = zlib.crc32(" ".join(sentence.words + sentence.tags).encode())
        generator, own, size = np.random.default_rng(seed), self.inventory, len(sentence)
        shapes = [(size + 1,), (size + 1, len(own.labels)), (len(own.tags),), (len(own.features),)]
        arcs, labels, tags, features = (generator.normal(size=(size, *x)) for x in shapes)
        arcs[np.arange(size), np.arange(size) + 1] = IMPOSSIBLE
        return self.spread * arcs, self.spread * labels, self.spread * tags, features - 1

    def score(self, batch):
        count, width = batch.is_word.shape
        arcs, labels, tags, features = zip(*map(self.tables, batch.sentences), strict=True)
        padded = np.full((count, width, width + 1), IMPOSSIBLE, np.float32)
        for row, own in zip(padded, arcs, strict=True):
            row[: len(own), : len(own) + 1] = own
        rows = [row for table in labels for row in table]

        def label_scores(heads, words=None):
            words = range(len(rows)) if words is None else words
            return np.array([rows[word][head] for word, head in zip(words, heads, strict=True)])

        features = np.concatenate(features) if self.inventory.features else None
        return Scores(padded, label_scores, np.concatenate(tags), features)
