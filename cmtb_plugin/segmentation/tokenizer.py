"""The segmenter of a language, and the words of many lines."""

import functools
import sys
from collections.abc import Sequence

from cmtb_plugin.corpus.lines import Words, split_tokens
from cmtb_plugin.progress import progress
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokens import composed
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, fingerprint

_CACHE_VERSION = 2

_default_segmenter = functools.cache(Segmenter)


def tokenizer_for(language: str | Segmenter) -> Segmenter:
    """A language's default segmenter, or the one that is given in place of a language."""
    return language if isinstance(language, Segmenter) else _default_segmenter(language)


def given_words(line: str) -> Words:
    """The words of a line that is already tokenised, in NFC as all other text."""
    return split_tokens(composed(line))


def tokenize_lines(
    lines: Sequence[str], language: str | Segmenter, tokenized: bool = False
) -> list[Words]:
    """The words of each line, through the cache. Tokenised lines are only split at spaces."""
    if tokenized:
        return [given_words(line) for line in lines]
    segmenter = tokenizer_for(language)

    def build() -> Bundle:
        bar = progress(lines, f"tokenising {segmenter.language}", "lines")
        return {"lines": ["\t".join(segmenter.words(line)) for line in bar]}

    key = [segmenter.fingerprint, fingerprint(lines)]
    joined = cached("tokens", _CACHE_VERSION, key, build)["lines"]
    return [tuple(map(sys.intern, line.split("\t"))) if line else () for line in joined]
