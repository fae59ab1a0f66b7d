"""Parsing many sentences: those of like length share a batch, and the order is kept."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.runtime.batch import MAX_WORDS, Batch
from cmtb_plugin.runtime.decoding import decode
from cmtb_plugin.runtime.engine import Engine

logger = logging.getLogger(__name__)

_WORDS_IN_A_BATCH = 2_000
_WORDS_AT_A_TIME = 40_000


def parse_all(
    engine: Engine, sentences: Sequence[Sentence], language: str, probabilities: bool
) -> list[Tree]:
    if not all(sentences):
        raise CmtbError("a sentence without words cannot be parsed.")
    waiting = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    trees: dict[int, Tree] = {}
    while len(trees) < len(sentences):
        start = len(trees)
        size = max(_WORDS_IN_A_BATCH // len(sentences[waiting[start]]), 1)
        chosen = waiting[start : start + size]
        batch = Batch([sentences[index] for index in chosen], language)
        parsed = decode(engine, batch, engine.score(batch), probabilities)
        trees.update(zip(chosen, parsed, strict=True))
    return [trees[index] for index in range(len(sentences))]


def parse_stream(
    engine: Engine, sentences: Iterable[Sentence], language: str, probabilities: bool
) -> Iterator[Sentence]:
    for part in _parts(sentences):
        fitting = [sentence for sentence in part if len(sentence) <= MAX_WORDS]
        trees = iter(parse_all(engine, fitting, language, probabilities))
        yield from (next(trees) if len(s) <= MAX_WORDS else _unparsed(s) for s in part)


def _parts(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    part, words = [], 0
    for sentence in sentences:
        part.append(sentence)
        words += len(sentence)
        if words >= _WORDS_AT_A_TIME:
            yield part
            part, words = [], 0
    yield part


def _unparsed(sentence: Sentence) -> Sentence:
    length = len(sentence)
    logger.warning(
        "%s: left without heads, since its %d words are over the limit of %d.",
        sentence.where, length, MAX_WORDS,
    )  # fmt: skip
    plain = Sentence(**vars(sentence))
    return replace(plain, heads=(None,) * length, labels=(BLANK,) * length)
