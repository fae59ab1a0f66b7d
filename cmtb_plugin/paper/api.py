"""Aligning and mixing from Python, on values in memory."""

from collections.abc import Iterable, Sequence

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.alignment.registry import (
    DEFAULT_FOR_TEXT,
    DEFAULT_FOR_TREES,
    AlignerChoice,
    cached_alignments,
    make_aligner,
    report_limits,
)
from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.lines import Words, split_tokens
from cmtb_plugin.corpus.parallel import Languages, SentencePair, pair_trees
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank
from cmtb_plugin.segmentation.tokenizer import tokenizer_for
from cmtb_plugin.settings import configure

Text = str | Sequence[str]
"""One sentence, as a string or as its words."""


def align(
    sources: Sequence[Tree | Text],
    targets: Sequence[Tree | Text],
    aligner: AlignerChoice = DEFAULT_FOR_TEXT,
    bitext: Iterable[tuple[Text, Text]] = (),
) -> list[Alignment]:
    """Train on the pairs and on `bitext`, and align the pairs. Strings are split at spaces."""
    _check_counts(sources, targets)
    pairs = [
        SentencePair(_words(e), _words(f), _tree(e), _tree(f))
        for e, f in zip(sources, targets, strict=True)
    ]
    return _align(aligner, pairs, [SentencePair(_words(e), _words(f)) for e, f in bitext])


def mix(
    trees: Sequence[Tree],
    translations: Sequence[Text],
    language: str,
    *,
    source_language: str = "en",
    aligner: AlignerChoice = DEFAULT_FOR_TREES,
    bitext: Iterable[tuple[Text, Text]] = (),
    **mixing: float | bool,
) -> list[Tree]:
    """The code-mixed trees. Strings are tokenised; `mixing` takes `ratio` and the switches."""
    _check_counts(trees, translations)
    settings = configure(Mixing, "mixing", mixing)
    languages = Languages(check_language(source_language), check_language(language))
    words = [_words(text, language) for text in translations]
    extra = [SentencePair(_words(e, source_language), _words(f, language)) for e, f in bitext]
    alignments = _align(aligner, pair_trees(trees, words), extra)
    return mix_treebank(trees, words, alignments, languages, settings).trees


def _align(
    aligner: AlignerChoice, pairs: list[SentencePair], bitext: list[SentencePair]
) -> list[Alignment]:
    alignments = cached_alignments(make_aligner(aligner), pairs, bitext)
    report_limits(alignments, pairs, bitext)
    return alignments.items


def _words(text: Tree | Text, language: str | None = None) -> Words:
    if isinstance(text, str):
        return tokenizer_for(language).words(text) if language else split_tokens(text)
    return (text if isinstance(text, Sentence) else Sentence.from_words(text)).words


def _tree(text: Tree | Text) -> Tree | None:
    return text if isinstance(text, Tree) else None


def _check_counts(sources: Sequence[object], targets: Sequence[object]) -> None:
    if len(sources) != len(targets):
        raise CmtbError(f"there are {len(sources):,} sentences but {len(targets):,} translations.")
