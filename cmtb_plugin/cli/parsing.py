"""`cmtb parse`."""

import os
import sys
from collections.abc import Iterable, Iterator

from cmtb_plugin.cli.options import Commands, Options, add_command, add_output
from cmtb_plugin.errors import CmtbError, check_choice


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "parse", parse)
    parser.add_argument("model", help="a model.tar.gz, or the folder of its run")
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
    parser.add_argument("--lang", metavar="XX", help="default: the model's target language")
    parser.add_argument("--retag", action="store_true", help="replace the tags that the input has")
    parser.add_argument("--probabilities", action="store_true", help="add ArcProb to MISC")
    add_output(parser)


def parse(options: Options) -> None:
    """Parse CoNLL-U or plain text into CoNLL-U.

    Heads and labels are replaced and missing tags filled in; all else is kept.
    """
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.corpus.sentence import Sentence, Tree
    from cmtb_plugin.progress import progress
    from cmtb_plugin.segmentation.raw_text import LAYOUTS
    from cmtb_plugin.segmentation.reading import read_sentences
    from cmtb_plugin.workflows.loading import load_parser

    check_choice("text layout", options.layout, LAYOUTS)
    # oneDNN and PyTorch each keep a kernel for 1,024 shapes of batch, which comes to a gigabyte.
    for capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(capacity, "32")
    parser = load_parser(options.model, options.lang, options.probabilities)
    sentences = read_sentences(options.input, parser.language, options.layout)
    if options.retag:
        sentences = map(Sentence.without_tags, sentences)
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
        raise CmtbError(f"sentences written without heads: {unparsed}. All others are parsed.")
