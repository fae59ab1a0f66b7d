"""What the large network reads of each word. Stored models depend on these very features."""

import functools
import re
import unicodedata
import zlib
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.lexicon.glossary import glossed
from cmtb_plugin.parsing.batch import Arrays, Batch
from cmtb_plugin.pretrained.pieces import PieceSplitter

SPELLING_BUCKETS = 1 << 16

_DIGIT = re.compile(r"\d")

_splitter = functools.lru_cache(maxsize=4)(PieceSplitter)
"""Reading a tokenizer takes a second, and a teacher and its student have the same."""


@dataclass(frozen=True, kw_only=True)
class EncoderInputs:
    tokenizer: str
    unknown: int
    marks: list[list[int]]
    window: int
    glossary: dict[str, str] = field(default_factory=dict)
    """Words with their translations. The encoder reads a sentence again with those in it."""
    glosses_alone: bool = False
    """Whether it is read only with them."""
    spelling: bool = False

    @property
    def splitter(self) -> PieceSplitter:
        return _splitter(self.tokenizer, self.unknown, tuple(map(tuple, self.marks)), self.window)

    def with_glossary(self, glossary: dict[str, str], alone: bool = False) -> "EncoderInputs":
        return replace(self, glossary=glossary, glosses_alone=alone)

    def inputs(self, batch: Batch) -> Arrays:
        text = [sentence.words for sentence in batch.sentences]
        versions = [[glossed(words, self.glossary) for words in text]] if self.glossary else []
        if not (versions and self.glosses_alone):
            versions.append(text)
        inputs = {**self.splitter.windows(*versions)._asdict(), "is_word": batch.is_word}
        if self.spelling:
            features = np.array(list(map(_spelling_ids, batch.column("words"))), np.int64)
            inputs["spellings"] = np.zeros((*batch.is_word.shape, features.shape[1]), np.int64)
            inputs["spellings"][batch.is_word] = features
        return inputs

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EncoderInputs":
        return cls(**stored)


@functools.lru_cache(maxsize=100_000)
def _spelling_ids(word: str) -> tuple[int, ...]:
    """The word itself, with and without accents, its beginnings and endings, and its shape."""
    form = _DIGIT.sub("0", lookup_form(word))
    bare = "".join(c for c in unicodedata.normalize("NFD", form) if not unicodedata.combining(c))
    features = [f"= {form}", f"~ {bare}", f"{unicodedata.category(word[0])} {min(len(form), 8)}"]
    features += [f"{length}> {form[-length:]}" for length in (1, 2, 3, 4)]
    features += [f"{length}< {form[:length]}" for length in (2, 3, 5)]
    return tuple(zlib.crc32(feature.encode()) % SPELLING_BUCKETS for feature in features)
