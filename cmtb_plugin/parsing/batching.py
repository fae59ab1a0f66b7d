"""Parsing many sentences: those of like length share a batch, and the order is kept."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.authorship import has_record, is_checked
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.batch import MAX_WORDS, Batch
from cmtb_plugin.parsing.columns import without_enhanced_graph
from cmtb_plugin.parsing.decoding import decode
from cmtb_plugin.parsing.engine import Engine
from cmtb_plugin.parsing.renewing import renew

logger = logging.getLogger(__name__)

_WORDS_IN_A_BATCH = 2_000
_WORDS_AT_A_TIME = 40_000


def batches(sentences: Sequence[Sentence], language: str) -> Iterator[tuple[list[int], Batch]]:
    """Each with the places that its sentences have among all."""
    if not all(sentences):
        raise CmtbError("a sentence without words cannot be parsed.")
    waiting = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    start = 0
    while start < len(waiting):
        size = max(_WORDS_IN_A_BATCH // len(sentences[waiting[start]]), 1)
        chosen = waiting[start : start + size]
        yield chosen, Batch([sentences[index] for index in chosen], language)
        start += size


def parse_all(
    engine: Engine,
    sentences: Sequence[Sentence],
    language: str,
    probabilities: bool,
    keep: bool = False,
    record: bool = False,
) -> list[Tree]:
    def parse(given: Sequence[Sentence], keep: bool) -> list[Tree]:
        trees: dict[int, Tree] = {}
        for places, batch in batches(given, language):
            parsed = decode(engine, batch, engine.score(batch), probabilities, keep)
            trees.update(zip(places, parsed, strict=True))
        return [trees[index] for index in range(len(given))]

    return renew(sentences, parse, engine, keep, record)


def parse_stream(
    engine: Engine,
    sentences: Iterable[Sentence],
    language: str,
    probabilities: bool,
    keep: bool = False,
    record: bool = False,
) -> Iterator[Sentence]:
    for part in in_parts(sentences, _WORDS_AT_A_TIME):
        fitting = [sentence for sentence in part if len(sentence) <= MAX_WORDS]
        trees = iter(parse_all(engine, fitting, language, probabilities, keep, record))
        yield from (next(trees) if len(s) <= MAX_WORDS else _unparsed(s, keep) for s in part)


def in_parts(sentences: Iterable[Sentence], size: int) -> Iterator[list[Sentence]]:
    """In order. A part ends as soon as it has `size` words."""
    part, words = [], 0
    for sentence in sentences:
        part.append(sentence)
        words += len(sentence)
        if words >= size:
            yield part
            part, words = [], 0
    if part:
        yield part


def _unparsed(sentence: Sentence, keep: bool) -> Sentence:
    length, keep = len(sentence), keep or has_record(sentence) or is_checked(sentence)
    logger.warning(
        "%s: left %s, since its %d words are over the limit of %d.",
        sentence.where, "as it is" if keep else "without heads", length, MAX_WORDS,
    )  # fmt: skip
    plain = Sentence(**vars(sentence))
    if keep:
        return plain
    return replace(without_enhanced_graph(plain), heads=(None,) * length, labels=(BLANK,) * length)
