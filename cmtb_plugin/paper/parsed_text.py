"""Parallel text in place of a translated treebank: a parser gives trees to its source side."""

import functools
import logging
import random
from collections.abc import Callable, Sequence

from cmtb_plugin.alignment.base import Aligner, Alignment
from cmtb_plugin.alignment.registry import cached_alignments, report_limits
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.errors import CmtbError

logger = logging.getLogger(__name__)

Parse = Callable[[Sequence[Words], str], list[Tree]]
"""A parser of sentences in a given language."""

LENGTHS = range(4, 61)
"""Shorter lines teach little, and longer ones are often several sentences."""


class ParsedText(TranslatedTreebank):
    """`count` pairs of the corpus's parallel text, or of its translations if it has no other.

    The pairs that are not chosen still train the aligner.
    """

    def __init__(
        self,
        corpus: TranslatedTreebank,
        parse: Parse,
        count: int | None,
    ) -> None:
        super().__init__(corpus.treebank, None, corpus.languages)
        pairs = corpus.bitext or [SentencePair(pair.source, pair.target) for pair in corpus.pairs]
        fitting = [
            index
            for index, pair in enumerate(pairs)
            if len(pair.source) in LENGTHS and len(pair.target) in LENGTHS
        ]
        lengths, language = f"{LENGTHS[0]} to {LENGTHS[-1]} words", corpus.languages.target
        if not fitting:
            raise CmtbError(
                f"there is no parallel text for {language} with {lengths} on each side.\n"
                f"Put it in the data folder as {language}/bitext.{corpus.languages.source} "
                f"and {language}/bitext.{language}, or give translations."
            )
        # A larger count keeps the pairs of a smaller one, and so finds their parses in the cache.
        random.Random(0).shuffle(fitting)
        chosen = dict.fromkeys(fitting[:count])
        logger.info(
            "Parsing %d of the %d pairs for %s; %d have %s on each side.",
            len(chosen), len(pairs), language, len(fitting), lengths,
        )  # fmt: skip
        self._parse, self._sources = parse, [pairs[index].source for index in chosen]
        self.translations = [pairs[index].target for index in chosen]
        self.bitext = [pair for index, pair in enumerate(pairs) if index not in chosen]

    @functools.cached_property
    def trees(self) -> list[Tree]:
        return self._parse(self._sources, self.languages.source)

    def alignments(self, aligner: Aligner) -> list[Alignment]:
        alignments = cached_alignments(aligner, self.pairs, self.bitext)
        report_limits(alignments, self.pairs, self.bitext)
        return alignments.items
