"""`cmtb parse`."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from cmtb_plugin.cli.devices import add_device, keep_few_kernels
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output
from cmtb_plugin.errors import CmtbError, check_choice

if TYPE_CHECKING:
    from cmtb_plugin.parsing.parser import Parser


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "parse", parse)
    add_model(parser)
    add_text(parser)
    parser.add_argument(
        "--keep", action="store_true", help="keep the heads and labels that the input has"
    )
    parser.add_argument(
        "--retag", action="store_true", help="replace the tags and features that the input has"
    )
    parser.add_argument(
        "--probabilities",
        action="store_true",
        help="add ArcProb and LabelProb to MISC, and mark doubtful arcs",
    )
    add_output(parser)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a model's file, or the folder of its run")
    parser.add_argument("--lang", metavar="XX", help="default: the model's target language")
    add_device(parser)


def add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", help="CoNLL-U or text; default: standard input"
    )
    parser.add_argument(
        "--layout",
        default="paragraphs",
        help="of text: paragraphs (a line holds one or more sentences; the default), wrapped "
        "(a blank line ends a paragraph), sentences (one to a line), or tokenized (likewise, "
        "with spaces between all words)",
    )


def open_parser(options: Options, probabilities: bool = False, keep: bool = False) -> "Parser":
    from cmtb_plugin.loading import load_parser
    from cmtb_plugin.segmentation.raw_text import LAYOUTS

    if "layout" in options:
        check_choice("text layout", options.layout, LAYOUTS)
    keep_few_kernels()
    return load_parser(options.model, options.lang, probabilities, keep=keep)


def parse(options: Options) -> None:
    """Parse CoNLL-U or plain text into CoNLL-U.

    Heads and labels are replaced and DEPS is cleared. Missing tags, features and lemmas are
    filled in if the model has learnt them. All else is kept.
    """
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.corpus.sentence import Sentence, Tree
    from cmtb_plugin.parsing.columns import untagged, with_id_and_text
    from cmtb_plugin.progress import progress
    from cmtb_plugin.segmentation.reading import read_sentences

    parser = open_parser(options, options.probabilities, options.keep)
    read = read_sentences(options.input, parser.segmenter, options.layout)
    sentences = (with_id_and_text(sentence, number) for number, sentence in enumerate(read, 1))
    if options.retag:
        sentences = (untagged(sentence, parser.model.inventory) for sentence in sentences)
    parses: Iterable[Sentence] = parser.stream(sentences)
    # On a terminal, the bar would be drawn among the trees.
    if options.output not in (None, "-") or not sys.stdout.isatty():
        parses = progress(parses, "parsing", "sentences")
    unparsed = 0

    def parsed() -> Iterator[Sentence]:
        nonlocal unparsed
        for sentence in parses:
            unparsed += not isinstance(sentence, Tree)
            yield sentence

    write_conllu(parsed(), options.output)
    if unparsed:
        state = "as they were" if options.keep else "without heads"
        raise CmtbError(f"sentences written {state}: {unparsed}. All others are parsed.")
