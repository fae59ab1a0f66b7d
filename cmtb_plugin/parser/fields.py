"""A sentence on its way from a reader to the model, and a batch of them as tensors."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from allennlp.data import Instance
from allennlp.data.fields import Field

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.tables import Lexicon

MAX_WORDS = 2_000
"""Scores of arcs take memory by the square of a sentence's length."""

# The first two are the stock parser's. Labels at the root and below it are also listed apart.
TAGS, LABELS, ROOT_LABELS, INNER_LABELS = "pos", "head_tags", "root_tags", "inner_tags"


class SentenceField(Field[Any]):
    """Holds a whole sentence. The model makes tensors of a batch at once, which is far faster.

    `lexicon` is how a training reader hands what it has built to the model.
    """

    __slots__ = ["lexicon", "sentence"]

    def __init__(self, sentence: Sentence, lexicon: Lexicon | None = None) -> None:
        self.sentence, self.lexicon = sentence, lexicon

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        sentence = self.sentence
        for tag, head, label in zip(sentence.tags, sentence.heads, sentence.labels, strict=True):
            if tag != BLANK:
                counter[TAGS][tag] += 1
            if head is not None:
                counter[LABELS][label] += 1
                counter[INNER_LABELS if head else ROOT_LABELS][label] += 1

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> "SentenceField":
        return self

    def batch_tensors(self, tensor_list: list["SentenceField"]) -> list["SentenceField"]:
        return tensor_list

    def empty_field(self) -> "SentenceField":
        return SentenceField(Sentence.from_words([]))

    def human_readable_repr(self) -> str:
        return " ".join(self.sentence.words)

    def __len__(self) -> int:
        return len(self.sentence)

    def __str__(self) -> str:
        return self.human_readable_repr()


def to_instance(sentence: Sentence, lexicon: Lexicon | None = None) -> Instance:
    return Instance({"sentences": SentenceField(sentence, lexicon)})


def sentence_in(instance: Instance) -> Sentence:
    return cast(SentenceField, instance["sentences"]).sentence


def lexicon_in(instance: Instance) -> Lexicon | None:
    return cast(SentenceField, instance["sentences"]).lexicon


def check_length(sentence: Sentence) -> None:
    if len(sentence) > MAX_WORDS:
        raise CmtbError(
            f"{sentence.where}: {len(sentence):,} words, over the limit of {MAX_WORDS:,}."
        )


def as_byte_tensor(content: bytes) -> torch.Tensor:
    """How a module saves what is no weight, since a tensor passes `weights_only` loading."""
    return torch.from_numpy(np.frombuffer(content, np.uint8).copy())


class WordTypes(NamedTuple):
    """The distinct words of a batch, by language, and each word's place among them all."""

    by_language: dict[str, list[str]]
    places: torch.Tensor


class Batch:
    def __init__(self, sentences: Sequence[Sentence], language: str, device: torch.device) -> None:
        """Words without `Lang=` in MISC are taken to be in `language`."""
        self.sentences, self.language, self.device = sentences, language, device
        self.lengths = np.array([len(sentence) for sentence in sentences])
        self.is_word = np.arange(self.lengths.max()) < self.lengths[:, None]
        self.mask = torch.from_numpy(self.is_word).to(device)

    def column(self, name: str) -> Iterable[Any]:
        return itertools.chain.from_iterable(getattr(s, name) for s in self.sentences)

    def padded(self, values: Iterable[int], padding: int = 0) -> torch.Tensor:
        """(sentences, words), from one value for each word."""
        table = np.full(self.is_word.shape, padding)
        table[self.is_word] = np.fromiter(values, np.int64)
        return torch.from_numpy(table).to(self.device)

    def word_types(self, languages: Sequence[str]) -> WordTypes:
        """A language that is not among `languages` counts as the batch's own."""
        marked = map(_marked_language, self.column("misc"))
        own = [language if language in languages else self.language for language in marked]
        keys = list(zip(own, self.column("words"), strict=True))
        by_language: dict[str, list[str]] = {}
        for language, word in dict.fromkeys(keys):
            by_language.setdefault(language, []).append(word)
        grouped = ((language, word) for language, words in by_language.items() for word in words)
        places = dict(zip(grouped, itertools.count()))
        return WordTypes(by_language, self.padded(map(places.__getitem__, keys)))


@functools.lru_cache(maxsize=1_000)
def _marked_language(misc: str) -> str:
    return next((item[5:] for item in misc.split("|") if item.startswith("Lang=")), "")
