"""Files that may hold raw text, read as sentences or as pairs of them."""

from collections.abc import Iterable, Iterator, Sequence

from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.formats import open_file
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
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines
from cmtb_plugin.storage.atomic import PathLike


def read_sentences(
    path: PathLike,
    language: str | Segmenter,
    layout: str = "paragraphs",
    options: ReadOptions = DEFAULT,
) -> Iterator[Sentence]:
    """Sentences to parse, from CoNLL-U or from plain text in one of `raw_text.LAYOUTS`."""
    file = open_file(path, options)
    if file.format == "conllu":
        return parse_conllu(file.lines, path)
    if file.format in ("text", "brackets"):
        return read_raw_text(file.lines, path, language, layout)
    raise file.refusal("plain text or CoNLL-U")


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


def _words_and_trees(
    side: Sequence[str | Syntax], language: str | Segmenter, tokenized: bool
) -> list[tuple[Words, Syntax | None]]:
    lines = [item for item in side if isinstance(item, str)]
    if lines:
        return [(words, None) for words in tokenize_lines(lines, language, tokenized)]
    return [(tree.words, tree) for tree in side if not isinstance(tree, str)]
