"""What the large network reads of each word. Stored models depend on these very features."""

import functools
import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from cmtb_plugin.corpus.glosses import Gloss, GlossTable, gloss_of
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.lexicon.glossary import glossed
from cmtb_plugin.lexicon.glosser import Glosser
from cmtb_plugin.parsing.batch import Arrays, Batch
from cmtb_plugin.pretrained.pieces import PieceSplitter

SPELLING_BUCKETS = 1 << 16
GLOSS_BUCKETS = 1 << 12

_DIGIT = re.compile(r"\d")
_IDS_OF_A_GLOSS = 16

_splitter = functools.lru_cache(maxsize=4)(PieceSplitter)
"""Reading a tokenizer takes a second, and a teacher and its student have the same."""


@dataclass(frozen=True, kw_only=True)
class View:
    """How the encoder is shown a sentence: as it is written, code-mixed, or both."""

    glossary: dict[str, str] = field(default_factory=dict)
    """Words with their translations."""
    gloss_table: dict[str, Any] | None = None
    """With one, the glosses in MISC are read. They win over the glossary."""
    glosser: dict[str, Any] | None = None
    """Guesses the glosses that MISC lacks."""
    glosses_alone: bool = False
    """Whether a sentence is read only mixed, and not as it is written too."""

    def glosses(self, sentence: Sentence) -> list[Gloss | None]:
        if self._table is None:
            return [None] * len(sentence)
        texts = (
            gloss_of(sentence, index) or (self._glosser and self._glosser.gloss(word))
            for index, word in enumerate(sentence.words)
        )
        return [self._table.read(text) if text else None for text in texts]

    def mixed(self, words: Words, glosses: Iterable[Gloss | None]) -> Words:
        pairs = zip(glossed(words, self.glossary), glosses, strict=True)
        return tuple((gloss and gloss.reading) or word for word, gloss in pairs)

    def to_json(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    @functools.cached_property
    def _table(self) -> GlossTable | None:
        return None if self.gloss_table is None else GlossTable.from_json(self.gloss_table)

    @functools.cached_property
    def _glosser(self) -> Glosser | None:
        return None if self.glosser is None else Glosser.from_json(self.glosser)


@dataclass(frozen=True, kw_only=True)
class EncoderInputs(View):
    tokenizer: str
    unknown: int
    marks: list[list[int]]
    window: int
    spelling: bool = False
    gloss_labels: bool = False

    @property
    def splitter(self) -> PieceSplitter:
        return _splitter(self.tokenizer, self.unknown, tuple(map(tuple, self.marks)), self.window)

    @property
    def view(self) -> View:
        return View(**{own.name: getattr(self, own.name) for own in fields(View)})

    def with_view(self, view: View) -> "EncoderInputs":
        return replace(self, **view.to_json())

    def inputs(self, batch: Batch) -> Arrays:
        text = [sentence.words for sentence in batch.sentences]
        glosses = list(map(self.glosses, batch.sentences))
        mixed = list(map(self.mixed, text, glosses))
        versions = [mixed] if self.glosses_alone or mixed == text else [mixed, text]
        inputs = {**self.splitter.windows(*versions)._asdict(), "is_word": batch.is_word}
        if self.spelling:
            inputs["spellings"] = _by_word(batch, map(spelling_ids, batch.column("words")))
        if self.gloss_labels:
            inputs["gloss_labels"] = _by_word(batch, (_gloss_ids(x) for s in glosses for x in s))
        return inputs

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EncoderInputs":
        return cls(**stored)


@functools.lru_cache(maxsize=100_000)
def spelling_ids(word: str) -> tuple[int, ...]:
    """The word itself, with and without accents, its beginnings and endings, and its shape."""
    form = _DIGIT.sub("0", lookup_form(word))
    bare = "".join(c for c in unicodedata.normalize("NFD", form) if not unicodedata.combining(c))
    features = [f"= {form}", f"~ {bare}", f"{unicodedata.category(word[0])} {min(len(form), 8)}"]
    features += [f"{length}> {form[-length:]}" for length in (1, 2, 3, 4)]
    features += [f"{length}< {form[:length]}" for length in (2, 3, 5)]
    return tuple(zlib.crc32(feature.encode()) % SPELLING_BUCKETS for feature in features)


@functools.lru_cache(maxsize=100_000)
def _gloss_ids(gloss: Gloss | None) -> tuple[int, ...]:
    """0 is padding. ERG on a noun and ERG as a word of its own are two things."""
    features = []
    if gloss:
        kind = "stem" if gloss.lexical else "alone"
        names = dict.fromkeys(feature.partition("=")[0] for feature in gloss.features)
        found = (gloss.tag or "", *gloss.features, *gloss.labels, *names)
        features = [f"{kind} {item}" for item in found[:_IDS_OF_A_GLOSS]]
    ids = tuple(1 + zlib.crc32(feature.encode()) % (GLOSS_BUCKETS - 1) for feature in features)
    return ids + (0,) * (_IDS_OF_A_GLOSS - len(ids))


def _by_word(batch: Batch, ids: Iterable[tuple[int, ...]]) -> np.ndarray:
    """(sentences, words, features)"""
    rows = np.array(list(ids), np.int64)
    table = np.zeros((*batch.is_word.shape, rows.shape[1]), np.int64)
    table[batch.is_word] = rows
    return table
