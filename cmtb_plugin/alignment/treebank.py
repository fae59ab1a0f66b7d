"""A treebank with its translations and extra parallel text, ready to be aligned."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from cmtb_plugin.alignment.base import Aligner, Alignment
from cmtb_plugin.alignment.given import alignments_of_links
from cmtb_plugin.alignment.registry import cached_alignments, report_limits
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.lines import Words, display_name, split_tokens
from cmtb_plugin.corpus.links import read_links_of
from cmtb_plugin.corpus.parallel import (
    BitextFiles,
    Languages,
    SentencePair,
    counted,
    pair_trees,
    read_translations,
    with_one_case,
)
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_bitext
from cmtb_plugin.segmentation.tokenizer import tokenize_lines
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.translation.base import Translator, translate_sentences

logger = logging.getLogger(__name__)


@dataclass
class TranslatedTreebank:
    """Each file is read when it is first needed."""

    treebank: PathLike
    translated_by: PathLike | Translator | None
    languages: Languages
    bitext_files: Sequence[BitextFiles] = ()
    links_file: PathLike | None = None

    @functools.cached_property
    def trees(self) -> list[Tree]:
        return read_trees(self.treebank)

    @functools.cached_property
    def translations(self) -> list[Words]:
        source, languages = self.translated_by, self.languages
        if source is None:
            return [()] * len(self.trees)
        if isinstance(source, Translator):
            lines = translate_sentences(source, [tree.text for tree in self.trees], languages)
            name, words = source.name, tokenize_lines(lines, languages.target)
        else:
            lines = read_translations(source, len(self.trees), self.treebank, self.trees)
            name = display_name(source)
            words = tokenize_lines(lines, languages.target, languages.tokenized)
        if empty := [number for number, tokens in enumerate(words, 1) if not tokens]:
            logger.warning("%s: empty, so left untranslated: %s.", name, counted(empty, "line"))
        if self.links_file is not None:
            self._check_spacing(lines, words, name)
        return words

    @functools.cached_property
    def pairs(self) -> list[SentencePair]:
        return pair_trees(self.trees, self.translations)

    @functools.cached_property
    def bitext(self) -> list[SentencePair]:
        return read_bitext(self.bitext_files, self.languages)

    def alignments(self, aligner: Aligner) -> list[Alignment]:
        """From the file of links if there is one, and else by `aligner`, through the cache."""
        if self.translated_by is None:
            raise CmtbError(
                f"{self.treebank} has no translations into {self.languages.target}.\n"
                f"Put them in the data folder as {self.languages.target}/translations.txt "
                "(`cmtb translate` writes them), or name a translator in the config."
            )
        if self.links_file is not None:
            pairs, _ = with_one_case(self.pairs, [], self.languages)
            return alignments_of_links(pairs, read_links_of(pairs, self.links_file))
        pairs, bitext = with_one_case(self.pairs, self.bitext, self.languages)
        alignments = cached_alignments(aligner, pairs, bitext)
        report_limits(alignments, pairs, bitext)
        return alignments.items

    def _check_spacing(self, lines: Sequence[str], words: Sequence[Words], name: str) -> None:
        """Links may count the file's own tokens or ours, and nothing in them tells which."""
        for number, (line, tokens) in enumerate(zip(lines, words, strict=True), 1):
            if len(split_tokens(line)) != len(tokens):
                logger.warning(
                    "%s, line %d: tokenising turns %d tokens into %d words, and the links are "
                    "taken to count the words. If they count the tokens as written, say that the "
                    "text is tokenised (--tokenized, or tokenized: true).",
                    name, number, len(split_tokens(line)), len(tokens),
                )  # fmt: skip
                return
