"""Files that may hold raw or glossed text, read as sentences or as pairs of them."""

import itertools
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cmtb_plugin.corpus.bibles import BOOK_FORMATS, read_verses
from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.formats import Input, files_in, open_file
from cmtb_plugin.corpus.interlinear.elan import read_elan
from cmtb_plugin.corpus.interlinear.flex import read_flex
from cmtb_plugin.corpus.interlinear.sentences import sentences_of, with_unique_ids
from cmtb_plugin.corpus.interlinear.toolbox import read_toolbox
from cmtb_plugin.corpus.lines import Words, display_name
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.corpus.parallel import (
    BitextFiles,
    Languages,
    SentencePair,
    Syntax,
    read_sides,
    report_empty,
)
from cmtb_plugin.corpus.sentence import Place, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import read_raw_text, sentence_of
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines, tokenizer_for
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_INTERLINEAR_FORMATS = ("flex", "elan", "toolbox")
_GLOSS = re.compile(r"(^|\|)M?Gloss=")


def read_sentences(
    path: PathLike,
    language: str | Segmenter,
    layout: str = "paragraphs",
    options: ReadOptions = DEFAULT,
) -> Iterator[Sentence]:
    """Sentences to parse. The `layout`, one of `raw_text.LAYOUTS`, is for plain text."""
    return sentences_in(open_file(path, options), language, layout, options)


def sentences_in(
    file: Input,
    language: str | Segmenter,
    layout: str = "paragraphs",
    options: ReadOptions = DEFAULT,
) -> Iterator[Sentence]:
    if file.format == "conllu":
        return parse_conllu(file.lines, file.path)
    if file.format in ("text", "brackets"):
        return read_raw_text(file.lines, file.path, language, layout)
    if file.format in _INTERLINEAR_FORMATS:
        sentences = list(_interlinear(file, tokenizer_for(language), options))
    elif file.format in BOOK_FORMATS:
        sentences = list(_of_verses(file, tokenizer_for(language), layout))
    else:
        raise file.refusal("plain text, CoNLL-U, USFM, or a file of FLEx, ELAN or Toolbox")
    if not sentences:
        logger.warning("%s holds no sentence.", file.name)
    return with_unique_ids(sentences)


def read_glossed(
    paths: PathLike | Iterable[PathLike], language: str | Segmenter, options: ReadOptions = DEFAULT
) -> list[Sentence]:
    """The sentences of glossed files and of folders of them, each with a `sent_id` of its own."""
    formats = {"conllu", *_INTERLINEAR_FORMATS}
    sentences: list[Sentence] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found: list[Sentence] = []
        for member in files_in(path, formats, options) if Path(path).is_dir() else [path]:
            file = open_file(member, options)
            if file.format not in formats:
                raise file.refusal("a file of FLEx, ELAN or Toolbox, or CoNLL-U with Gloss in MISC")
            found += sentences_in(file, language, options=options)
        if not any(_GLOSS.search(misc) for sentence in found for misc in sentence.misc):
            raise CmtbError(
                f"{display_name(path)} holds no glossed word.\n"
                "Export the glosses too, or name their tier with --tier glosses=NAME."
            )
        sentences += found
    return list(with_unique_ids(sentences))


def read_pairs(
    files: BitextFiles, languages: Languages, segmenter: Segmenter | None = None
) -> list[SentencePair]:
    """One pair for each line or tree, empty ones too. Either side may hold trees.

    The `segmenter` splits the target side, in place of its language's default.
    """
    sources, targets = read_sides(files)
    return [
        SentencePair(source, target, source_tree, target_tree)
        for (source, source_tree), (target, target_tree) in zip(
            _words_and_trees(sources, languages.source, languages.tokenized),
            _words_and_trees(targets, segmenter or languages.target, languages.tokenized),
            strict=True,
        )
    ]


def read_bitext(
    texts: Iterable[BitextFiles], languages: Languages, segmenter: Segmenter | None = None
) -> list[SentencePair]:
    """Extra parallel text. Lines with an empty side are skipped and reported."""
    kept: list[SentencePair] = []
    for files in texts:
        pairs = read_pairs(files, languages, segmenter)
        if not pairs:
            raise CmtbError(f"{display_name(files[0])} holds no line of parallel text.")
        report_empty(pairs, files, "skipped")
        kept.extend(pair for pair in pairs if pair.source and pair.target)
    return kept


def _interlinear(file: Input, segmenter: Segmenter, options: ReadOptions) -> Iterator[Sentence]:
    def tokenize(text: str) -> Sentence | None:
        return next(_segmented(text, segmenter, split=False), None)

    if file.format == "flex":
        phrases = read_flex(file, options.tiers)
    else:
        read = read_elan if file.format == "elan" else read_toolbox
        phrases = read(file, segmenter.language, options.tiers)
    return sentences_of(phrases, file.name, tokenize, options.split_clitics)


def _of_verses(file: Input, segmenter: Segmenter, layout: str) -> Iterator[Sentence]:
    """No sentence runs past its verse, so that each can be found by its reference."""
    count, split = itertools.count(1), layout != "sentences"
    for verse in read_verses(file):
        for number, sentence in enumerate(_segmented(verse.text, segmenter, split), 1):
            sent_id = re.sub("[ :]", "_", f"{verse.reference}:{number}")
            comments = (0, f"# sent_id = {sent_id}"), (0, f"# verse = {verse.reference}")
            place = Place(file.name, next(count), verse.line)
            yield replace(sentence, other_lines=comments + sentence.other_lines, place=place)


def _segmented(text: str, segmenter: Segmenter, split: bool) -> Iterator[Sentence]:
    # The space stands for the break before the next phrase or verse.
    return map(sentence_of, segmenter.sentences(text + " ", split))


def _words_and_trees(
    side: Sequence[str | Syntax], language: str | Segmenter, tokenized: bool
) -> list[tuple[Words, Syntax | None]]:
    lines = [item for item in side if isinstance(item, str)]
    if lines:
        return [(words, None) for words in tokenize_lines(lines, language, tokenized)]
    return [(tree.words, tree) for tree in side if not isinstance(tree, str)]
