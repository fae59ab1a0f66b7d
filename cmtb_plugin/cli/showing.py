"""`cmtb show`."""

from pathlib import Path

from cmtb_plugin.cli.mixing import (
    TRANSLATIONS_HELP,
    add_mixing,
    alignments_of,
    corpus_of,
    mixing_of,
)
from cmtb_plugin.cli.options import Commands, Options, add_command, add_languages, add_output, say
from cmtb_plugin.errors import CmtbError, check_range


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "show", show)
    parser.add_argument("treebank", help="CoNLL-U, in which some heads and labels may be _")
    parser.add_argument("translations", nargs="?", help=TRANSLATIONS_HELP)
    parser.add_argument(
        "--against", metavar="PREDICTED", help="draw how these trees differ from the treebank's"
    )
    parser.add_argument("--limit", type=int, default=50, help="sentences to draw; default: 50")
    parser.add_argument(
        "--width", type=int, default=1_100, help="wrap trees at this many pixels; default: 1100"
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
    """Draw trees, their differences, or how they are mixed, as one HTML page."""
    from cmtb_plugin.storage.atomic import text_output

    check_range("--limit", options.limit, 1)
    check_range("--width", options.width, 200)
    check_range("--doubt", options.doubt, 0, 1)
    if options.translations and options.against:
        raise CmtbError("give either translations or --against, not both.")
    draw = _mixing if options.translations else _differences if options.against else _trees
    page, count, kind = draw(options)
    with text_output(options.output) as file:
        file.write(page)
    say(f"Drew {min(options.limit, count):,} of {count:,} {kind}.")


def _trees(options: Options) -> tuple[str, int, str]:
    from cmtb_plugin.annotation.drawing import Style, trees_page
    from cmtb_plugin.corpus.conll import read_partial_trees

    trees, style = read_partial_trees(options.treebank), Style(options.width, options.doubt)
    page = trees_page(trees[: options.limit], _name(options.treebank), style)
    return page, len(trees), "sentences"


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
