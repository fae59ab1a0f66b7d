"""Sentence pairs, from treebanks with their translations and from parallel text."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cmtb_plugin.corpus.brackets import Constituents, parse_brackets
from cmtb_plugin.corpus.columns import LINES_TO_LOOK_AT, SEPARATOR, refuse_columns
from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.formats import Input, open_file
from cmtb_plugin.corpus.lines import (
    Lines,
    Words,
    display_name,
    line_error,
    lookup_form,
    read_lines,
    split_tokens,
    without_stray_end,
)
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.cache import fingerprint

logger = logging.getLogger(__name__)

Syntax = Tree | Constituents
BitextFiles = Sequence[PathLike]
"""Two line-aligned files, or one whose lines read `source ||| target`."""


@dataclass(frozen=True, slots=True)
class SentencePair:
    source: Words
    target: Words
    source_tree: Syntax | None = None
    target_tree: Syntax | None = None


class Side(NamedTuple):
    unit: str
    """What messages call its items."""
    items: list[str | Syntax]


@dataclass(frozen=True)
class Languages:
    """The languages of the two sides, and whether their text is tokenised already."""

    source: str
    target: str
    tokenized: bool = False


def pair_trees(trees: Sequence[Tree], translations: Sequence[Words]) -> list[SentencePair]:
    return [
        SentencePair(tree.words, words, tree)
        for tree, words in zip(trees, translations, strict=True)
    ]


def read_translations(
    path: PathLike, count: int, source_path: PathLike, trees: Sequence[Tree] = ()
) -> list[str]:
    """One line for each of the `count` sentences of `source_path`.

    Given its `trees`, a file that repeats them in a column is refused too.
    """
    lines = without_stray_end([line for _, line in read_lines(path)], count)
    _check_counts(source_path, count, "sentences", path, len(lines), "lines")
    refuse_columns(lines, path, _first_texts(trees))
    return lines


def read_sides(files: BitextFiles) -> tuple[list[str | Syntax], list[str | Syntax]]:
    """The lines or trees of each side, equally many, empty ones too."""
    if len(files) not in (1, 2):
        raise CmtbError(
            f"parallel text is two files, or one with lines 'source {SEPARATOR} target', "
            f"but {len(files)} are given: {', '.join(map(str, files))}."
        )
    if len(files) == 2:
        return matched_sides(files, *(read_side(open_file(path)) for path in files))
    sides = list(separated(read_lines(files[0]), files[0]))
    return [side for side, _ in sides], [side for _, side in sides]


def read_side(file: Input) -> Side:
    if file.format == "conllu":
        return Side("sentences", [x.as_tree() for x in parse_conllu(file.lines, file.path)])
    if file.format == "brackets":
        return Side("trees", list(parse_brackets(file.lines, file.path)))
    if file.format != "text":
        raise file.refusal("one sentence on each line")
    return Side("lines", [line for _, line in file.lines])


def matched_sides(
    files: BitextFiles, source: Side, target: Side
) -> tuple[list[str | Syntax], list[str | Syntax]]:
    sources = without_stray_end(source.items, len(target.items))
    targets = without_stray_end(target.items, len(sources))
    _check_counts(files[0], len(sources), source.unit, files[1], len(targets), target.unit)
    if target.unit == "lines":
        refuse_columns(_first_texts(targets), files[1], _first_texts(sources))
    if source.unit == "lines":
        refuse_columns(_first_texts(sources), files[0], _first_texts(targets))
    return sources, targets


def text_of(item: str | Syntax) -> str:
    if isinstance(item, Constituents):
        return " ".join(item.words)
    return item if isinstance(item, str) else item.text


def with_one_case(
    pairs: Sequence[SentencePair], bitext: Sequence[SentencePair], languages: Languages
) -> tuple[list[SentencePair], list[SentencePair]]:
    """Both lists for an aligner, which knows no language and would keep Ilık apart from ılık.

    Such a word is put in lower case if the text has it so too. Names thus stay as they are, for
    an encoder and for the tables of stored aligners.
    """
    joined = [*pairs, *bitext]
    for side, language in (("source", languages.source), ("target", languages.target)):
        words = {word for pair in joined for word in getattr(pair, side)}
        forms = {word: lookup_form(word, language) for word in words if {"I", "İ"} & set(word)}
        lowered = {w: form for w, form in forms.items() if form != lookup_form(w) and form in words}
        for index, pair in enumerate(joined if lowered else ()):
            changed: dict[str, Any] = {side: tuple(lowered.get(w, w) for w in getattr(pair, side))}
            joined[index] = replace(pair, **changed)
    return joined[: len(pairs)], joined[len(pairs) :]


def report_empty(pairs: Sequence[SentencePair], files: BitextFiles, outcome: str) -> None:
    numbers = [n for n, pair in enumerate(pairs, 1) if not (pair.source and pair.target)]
    if numbers:
        names = " and ".join(map(display_name, files))
        logger.warning("%s: %s with an empty side: %s.", names, outcome, counted(numbers, "line"))


def counted(numbers: Sequence[int], unit: str) -> str:
    """Such as "3 lines (2, 3, 4)"."""
    listed = ", ".join(map(str, numbers[:5])) + ", ..." * (len(numbers) > 5)
    return f"{len(numbers):,} {unit}{'s' * (len(numbers) != 1)} ({listed})"


def pairs_fingerprint(pairs: Iterable[SentencePair]) -> str:
    def structure(tree: Syntax | None) -> object:
        if isinstance(tree, Tree):
            return tree.tags, tree.heads, tree.labels
        return tree and (tree.labels, tree.children)

    return fingerprint(
        (pair.source, pair.target, structure(pair.source_tree), structure(pair.target_tree))
        for pair in pairs
    )


def separated(lines: Lines, path: PathLike) -> Iterator[tuple[str, str]]:
    for number, line in lines:
        tokens = split_tokens(line)
        if tokens.count(SEPARATOR) > 1:
            raise line_error(path, number, f"an extra separator ' {SEPARATOR} '; one is expected.")
        if tokens and SEPARATOR not in tokens:
            raise line_error(
                path,
                number,
                f"the separator ' {SEPARATOR} ', with a space on each side, is expected "
                "between source and target.",
            )
        middle = tokens.index(SEPARATOR) if tokens else 0
        yield " ".join(tokens[:middle]), " ".join(tokens[middle + 1 :])


def _first_texts(side: Sequence[str | Syntax]) -> list[str]:
    return list(map(text_of, side[:LINES_TO_LOOK_AT]))


def _check_counts(
    source: PathLike, source_count: int, source_unit: str, target: PathLike, count: int, unit: str
) -> None:
    if count != source_count:
        raise CmtbError(
            f"{display_name(target)} has {count:,} {unit} but {display_name(source)} has "
            f"{source_count:,} {source_unit}.\n"
            "Give one line for each sentence; leave a line empty where there is no translation."
        )
