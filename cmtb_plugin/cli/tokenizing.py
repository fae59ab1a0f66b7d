"""`cmtb tokenize`."""

from typing import TYPE_CHECKING

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output
from cmtb_plugin.cli.reading import add_reading_flags, read_options
from cmtb_plugin.errors import CmtbError, check_choice

if TYPE_CHECKING:
    from cmtb_plugin.segmentation.segmenter import Segmenter


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "tokenize", tokenize)
    parser.add_argument(
        "input",
        nargs="?",
        default=InputFile("-"),
        type=InputFile,
        help="text, a glossed file or USFM; default: standard input",
    )
    parser.add_argument("--lang", metavar="XX", help="the ISO 639 code; default: the model's")
    parser.add_argument(
        "--learn-from",
        action="append",
        default=[],
        type=InputFile,
        metavar="FILE",
        help="CoNLL-U whose tokens are right, a glossed file, or plain text; repeatable",
    )
    parser.add_argument(
        "--exceptions",
        metavar="FILE",
        type=InputFile,
        help="lines of 'word' to keep whole, 'token = word word', or 'letters: + :'",
    )
    parser.add_argument(
        "--model", type=InputFile, help="split as this model does; a model.tar.gz or its folder"
    )
    parser.add_argument(
        "--layout",
        default="paragraphs",
        help="paragraphs (the default), wrapped, sentences or tokenized, as for `cmtb parse`",
    )
    add_reading_flags(parser)
    add_output(parser)


def tokenize(options: Options) -> None:
    """Split text into sentences and words, and write CoNLL-U without trees."""
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.corpus.formats import open_file
    from cmtb_plugin.segmentation.raw_text import LAYOUTS
    from cmtb_plugin.segmentation.reading import sentences_in

    check_choice("text layout", options.layout, LAYOUTS)
    segmenter, reading = _segmenter(options), read_options(options)
    file = open_file(options.input, reading)
    if file.format == "conllu":
        raise CmtbError(
            f"{file.name} is CoNLL-U, which is already split into words.\n"
            "Give plain text. To learn from this file, name it after --learn-from."
        )
    write_conllu(sentences_in(file, segmenter, options.layout, reading), options.output)


def _segmenter(options: Options) -> "Segmenter":
    from cmtb_plugin.corpus.bibles import BOOK_FORMATS
    from cmtb_plugin.corpus.formats import open_file
    from cmtb_plugin.corpus.sentence import Sentence
    from cmtb_plugin.segmentation.reading import sentences_in
    from cmtb_plugin.segmentation.segmenter import make_segmenter

    start = None
    if options.model:
        from cmtb_plugin.loading import load_parser

        start = load_parser(options.model, options.lang, device="cpu").segmenter
    language = start.language if start else options.lang
    if language is None:
        raise CmtbError("the language is not known.\nGive --lang, such as --lang sv, or --model.")
    trees: list[Sentence] = []
    text: list[str] = []
    reading = read_options(options)
    for path in options.learn_from:
        file, known = open_file(path, reading), len(trees) + len(text)
        if file.format == "text":
            text += (line for _, line in file.lines if line.strip())
        elif file.format in BOOK_FORMATS:
            text += (verse.text for verse in sentences_in(file, language, "sentences", reading))
        else:
            trees += sentences_in(file, language, options=reading)
        if len(trees) + len(text) == known:
            raise CmtbError(f"{file.name} is empty, so there is nothing to learn from.")
    return make_segmenter(language, text, trees, options.exceptions, start)
