"""An engine whose scores are looked up by word, so that tests need no network."""

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from cmtb_plugin.corpus.sentence import Sentence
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
    card: Card = field(default_factory=Card)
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
        return Scores(
            arcs,
            lambda heads: np.array([row[head] for row, head in zip(rows, heads, strict=True)]),
            tags=np.tile([1.0, 0.0], (len(rows), 1)),
            features=np.tile([2.0, 3.0, 1.0], (len(rows), 1)),
        )


def partial(words, heads=None, labels=None, **columns):
    sentence = Sentence.from_words(words.split())
    labels = tuple(labels.split()) if labels else sentence.labels
    return replace(sentence, heads=tuple(heads or sentence.heads), labels=labels, **columns)
