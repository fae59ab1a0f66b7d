"""`cmtb tokenize`."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cmtb_plugin.cli.options import Commands, Options, add_command, add_output
from cmtb_plugin.errors import CmtbError, check_choice

if TYPE_CHECKING:
    from cmtb_plugin.segmentation.segmenter import Segmenter


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "tokenize", tokenize)
    parser.add_argument("input", nargs="?", default="-", help="text; default: standard input")
    parser.add_argument("--lang", metavar="XX", help="the ISO 639 code; default: the model's")
    parser.add_argument(
        "--learn-from",
        action="append",
        default=[],
        metavar="FILE",
        help="CoNLL-U whose tokens are right, or plain text of the language; repeatable",
    )
    parser.add_argument(
        "--exceptions", metavar="FILE", help="lines of 'word' to keep whole, or 'token = word word'"
    )
    parser.add_argument("--model", help="split as this model does; a model.tar.gz or its folder")
    parser.add_argument(
        "--layout",
        default="paragraphs",
        help="paragraphs (the default), wrapped, sentences or tokenized, as for `cmtb parse`",
    )
    add_output(parser)


def tokenize(options: Options) -> None:
    """Split plain text into sentences and words, and write CoNLL-U without trees."""
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.corpus.formats import open_input
    from cmtb_plugin.corpus.lines import display_name
    from cmtb_plugin.segmentation.raw_text import LAYOUTS, read_raw_text

    check_choice("text layout", options.layout, LAYOUTS)
    segmenter = _segmenter(options)
    found, lines = open_input(options.input)
    if found == "conllu":
        raise CmtbError(
            f"{display_name(options.input)} is CoNLL-U, which is already split into words.\n"
            "Give plain text. To learn from this file, name it after --learn-from."
        )
    write_conllu(read_raw_text(lines, options.input, segmenter, options.layout), options.output)


def _segmenter(options: Options) -> "Segmenter":
    from cmtb_plugin.corpus.conll import parse_conllu
    from cmtb_plugin.corpus.formats import open_input
    from cmtb_plugin.corpus.lines import display_name
    from cmtb_plugin.corpus.sentence import Sentence
    from cmtb_plugin.segmentation.segmenter import make_segmenter

    start = None
    if options.model:
        from cmtb_plugin.loading import load_parser

        start = load_parser(options.model, options.lang, device="cpu").segmenter
    language = start.language if start else options.lang
    if language is None:
        raise CmtbError("the language is not known.\nGive --lang, such as --lang sv, or --model.")
    trees: list[Sentence] = []
    texts: list[Iterable[str]] = []
    for path in options.learn_from:
        found, lines = open_input(path)
        filled = itertools.dropwhile(lambda line: not line[1].strip(), lines)
        if (first := next(filled, None)) is None:
            raise CmtbError(f"{display_name(path)} is empty, so there is nothing to learn from.")
        lines = itertools.chain([first], filled)
        if found == "conllu":
            trees += parse_conllu(lines, path)
        else:
            texts.append(line for _, line in lines)
    return make_segmenter(language, itertools.chain(*texts), trees, options.exceptions, start)
