"""`cmtb parse`."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cmtb_plugin.cli.devices import add_device, keep_few_kernels
from cmtb_plugin.cli.files import InputFile, allow_in_place
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.cli.reading import add_reading_flags, read_options
from cmtb_plugin.errors import CmtbError, check_choice

if TYPE_CHECKING:
    from cmtb_plugin.corpus.sentence import Sentence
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
        "--afresh",
        action="store_true",
        help="replace all tags, features, lemmas and arcs, even yours, as for scoring a model",
    )
    parser.add_argument(
        "--no-record",
        action="store_true",
        help="leave out of MISC the record by which your later changes are told from the model's",
    )
    parser.add_argument(
        "--probabilities",
        action="store_true",
        help="add ArcProb and LabelProb to MISC, and mark doubtful arcs",
    )
    add_output(parser)
    allow_in_place(parser, "input", _loses_nothing)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=InputFile, help="a model's file, or the folder of its run")
    parser.add_argument("--lang", metavar="XX", help="default: the model's target language")
    add_device(parser)


def add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        type=InputFile,
        nargs="?",
        default="-",
        help="CoNLL-U or text; default: standard input",
    )
    parser.add_argument(
        "--layout",
        default="paragraphs",
        help="of text: paragraphs (a line holds one or more sentences; the default), wrapped "
        "(a blank line ends a paragraph), sentences (one to a line), or tokenized (likewise, "
        "with spaces between all words)",
    )
    add_reading_flags(parser)


def read_input(options: Options, parser: "Parser") -> Iterator["Sentence"]:
    from cmtb_plugin.segmentation.reading import read_sentences

    return read_sentences(options.input, parser.segmenter, options.layout, read_options(options))


def open_parser(options: Options, probabilities: bool = False, keep: bool = False) -> "Parser":
    from cmtb_plugin.loading import load_parser
    from cmtb_plugin.segmentation.raw_text import LAYOUTS

    if "layout" in options:
        check_choice("text layout", options.layout, LAYOUTS)
    keep_few_kernels()
    return load_parser(options.model, options.lang, probabilities, keep=keep)


def parse(options: Options) -> None:
    """Parse CoNLL-U or plain text into CoNLL-U.

    In a file that cmtb has parsed, all that a model wrote is renewed, and what you have changed or
    checked stays. Otherwise heads and labels are replaced, and missing tags, features and lemmas
    are filled in.
    """
    from cmtb_plugin.corpus.authorship import without_record
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.corpus.sentence import Tree
    from cmtb_plugin.parsing.columns import with_id_and_text
    from cmtb_plugin.parsing.renewing import afresh, is_final, to_be_retagged
    from cmtb_plugin.progress import progress

    if options.afresh and options.keep:
        raise CmtbError("--afresh replaces the arcs that --keep keeps.\nGive one of the two.")
    parser = open_parser(options, options.probabilities, options.keep)
    # Nobody edits what is on a terminal, and a bar would be drawn among the trees there.
    on_terminal = options.output in (None, "-") and sys.stdout.isatty()
    parser.record = not (options.no_record or on_terminal)
    approved, final, unparsed = set(parser.model.card.approved), 0, 0

    def prepared() -> Iterator["Sentence"]:
        nonlocal final
        for number, sentence in enumerate(read_input(options, parser), 1):
            if options.afresh:
                sentence = afresh(sentence)
            elif is_final(sentence, approved):
                final += 1
            elif options.retag:
                sentence = to_be_retagged(sentence, parser.model.inventory)
            yield with_id_and_text(sentence, number)

    def parsed() -> Iterator["Sentence"]:
        nonlocal unparsed
        parses = parser.stream(prepared())
        for sentence in parses if on_terminal else progress(parses, "parsing", "sentences"):
            unparsed += not isinstance(sentence, Tree)
            yield sentence if parser.record else without_record(sentence)

    write_conllu(parsed(), options.output)
    if final:
        say(f"Sentences that you have checked or corrected, and that stay as they are: {final:,}.")
    if unparsed:
        state = "as they were" if options.keep else "without heads"
        raise CmtbError(f"sentences written {state}: {unparsed}. All others are parsed.")


def _loses_nothing(options: Options) -> bool:
    from cmtb_plugin.corpus.authorship import has_record
    from cmtb_plugin.corpus.conll import read_conllu
    from cmtb_plugin.parsing.users_work import holds_only_models_writing, survives_parsing

    if options.input == "-":
        return False
    if options.retag or options.afresh:
        return holds_only_models_writing(options.input)
    return all(
        survives_parsing(sentence, options.keep)
        and not (options.no_record and has_record(sentence))
        for sentence in read_conllu(options.input)
    )
