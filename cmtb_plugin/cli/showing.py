"""`cmtb show`."""

from pathlib import Path
from typing import TYPE_CHECKING

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.mixing import (
    TRANSLATIONS_HELP,
    add_mixing,
    alignments_of,
    corpus_of,
    mixing_of,
)
from cmtb_plugin.cli.options import Commands, Options, add_command, add_languages, add_output, say
from cmtb_plugin.errors import CmtbError, check_range

if TYPE_CHECKING:
    from cmtb_plugin.corpus.sentence import Sentence

_FORMATS = {".svg": "svg", ".tex": "latex"}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "show", show)
    parser.add_argument(
        "treebank", type=InputFile, help="CoNLL-U, in which some heads and labels may be _"
    )
    parser.add_argument("translations", type=InputFile, nargs="?", help=TRANSLATIONS_HELP)
    parser.add_argument(
        "--against",
        type=InputFile,
        metavar="PREDICTED",
        help="draw how these trees differ from the treebank's",
    )
    parser.add_argument(
        "--sentence", metavar="ID", help="draw only the sentence with this sent_id, or else number"
    )
    parser.add_argument(
        "--format",
        choices=["html", *_FORMATS.values()],
        type=str.lower,
        help="default: by the output's name, as in tree.svg or tree.tex, or else html",
    )
    parser.add_argument("--limit", type=int, default=50, help="sentences to draw; default: 50")
    parser.add_argument(
        "--width", type=int, help="wrap trees at this many pixels; default: the window's width"
    )
    parser.add_argument(
        "--doubt",
        type=float,
        default=0.5,
        metavar="P",
        help="an arc stands out if its ArcProb or LabelProb is below P; default: 0.5",
    )
    add_languages(parser, required=False)
    add_mixing(parser)
    add_output(parser)


def show(options: Options) -> None:
    """Draw trees, their differences or their mixing as a page, or one tree as SVG or LaTeX."""
    from cmtb_plugin.storage.atomic import text_output

    check_range("--limit", options.limit, 1)
    if options.width is not None:
        check_range("--width", options.width, 200)
    check_range("--doubt", options.doubt, 0, 1)
    options.format = options.format or _FORMATS.get(Path(options.output or "").suffix.lower())
    is_one_tree = options.sentence is not None or options.format in _FORMATS.values()
    if options.translations and options.against:
        raise CmtbError("give either translations or --against, not both.")
    if is_one_tree and (options.translations or options.against):
        raise CmtbError(
            "--sentence, SVG and LaTeX are for a tree of one file.\nGive no second file."
        )
    draw = _mixing if options.translations else _differences if options.against else _trees
    page, count, kind = (_one_tree if is_one_tree else draw)(options)
    with text_output(options.output) as file:
        file.write(page)
    say(f"Drew {min(1 if is_one_tree else options.limit, count):,} of {count:,} {kind}.")


def _trees(options: Options) -> tuple[str, int, str]:
    from cmtb_plugin.annotation.drawing import Style, trees_page
    from cmtb_plugin.corpus.conll import read_partial_trees

    trees, style = read_partial_trees(options.treebank), Style(options.width, options.doubt)
    return trees_page(trees, _name(options.treebank), options.limit, style), len(trees), "sentences"


def _one_tree(options: Options) -> tuple[str, int, str]:
    from cmtb_plugin.annotation.drawing import Style, one_tree, trees_page
    from cmtb_plugin.corpus.conll import read_partial_trees

    trees, style = read_partial_trees(options.treebank), Style(options.width, options.doubt)
    index = _index(trees, options.sentence, _name(options.treebank))
    if options.format in _FORMATS.values():
        return one_tree(trees, index, options.format, style), len(trees), "sentences"
    return trees_page([trees[index]], _name(options.treebank), 1, style), len(trees), "sentences"


def _index(trees: "list[Sentence]", wanted: str | None, file: str) -> int:
    if wanted is None and len(trees) == 1:
        return 0
    named = [index for index, tree in enumerate(trees) if tree.comment("sent_id") == wanted]
    if wanted is not None and len(named) == 1:
        return named[0]
    if wanted and not named and wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(trees):
        return int(wanted) - 1
    problem = f"{file} has {len(named) or 'no'} sentences with the sent_id {wanted!r}."
    raise CmtbError(
        f"{'SVG and LaTeX hold one tree.' if wanted is None else problem}\n"
        f"Give --sentence a sent_id, or a number from 1 to {len(trees):,}."
    )


def _differences(options: Options) -> tuple[str, int, str]:
    from cmtb_plugin.annotation.differences import differences
    from cmtb_plugin.annotation.drawing import Style, differences_page
    from cmtb_plugin.corpus.conll import read_partial_trees

    gold, style = read_partial_trees(options.treebank), Style(options.width, options.doubt)
    found = differences(gold, read_partial_trees(options.against))
    title = f"{_name(options.treebank)} against {_name(options.against)}"
    page = differences_page(found, len(gold), title, options.limit, style)
    return page, len(found), "sentences that differ"


def _mixing(options: Options) -> tuple[str, int, str]:
    from cmtb_plugin.paper.mixing_drawing import mixing_page

    if options.lang is None:
        raise CmtbError(
            "give the language of the translations with --lang.\n"
            "To compare two files of trees, put --against before the second."
        )
    mixing, corpus, shown = mixing_of(options), corpus_of(options), slice(options.limit)
    alignments = alignments_of(corpus, options)
    title = f"{_name(options.treebank)}, mixed with {options.lang} at ratio {mixing.ratio:g}"
    page = mixing_page(
        corpus.trees[shown], corpus.translations[shown], alignments[shown], mixing, title
    )
    return page, len(corpus.trees), "sentences"


def _name(path: str) -> str:
    from cmtb_plugin.corpus.lines import display_name

    return Path(display_name(path)).name
