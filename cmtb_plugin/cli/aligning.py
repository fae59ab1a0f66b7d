"""`cmtb align` and `score-links`."""

import json

from cmtb_plugin.cli.devices import add_device
from cmtb_plugin.cli.files import InputFile, OutputFile
from cmtb_plugin.cli.options import (
    Commands,
    Options,
    add_command,
    add_languages,
    add_output,
    add_parallel_text,
    add_settings,
    languages,
    say,
    settings,
    write_scores,
)
from cmtb_plugin.errors import CmtbError, check_choice, check_range


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "align", align)
    parser.add_argument(
        "source", type=InputFile, help="CoNLL-U, bracketed trees, text, or 'source ||| target'"
    )
    parser.add_argument(
        "target", type=InputFile, nargs="?", help="text, CoNLL-U or bracketed trees"
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="ibm1, ibm2, ibm3, hmm, tree-to-string, tree-to-string-clone, tree-to-tree, "
        "tree-to-tree-clone or encoder; default: tree-to-string-clone for trees, hmm for text",
    )
    add_settings(parser, "aligner")
    add_languages(parser, required=False, default="xx")
    add_parallel_text(parser)
    parser.add_argument(
        "--symmetrize",
        metavar="WAY",
        help="threshold, intersection, grow-diag-final-and, forward or reverse; "
        "default: the best for the model",
    )
    parser.add_argument("--threshold", type=float, help="the least posterior of a link")
    parser.add_argument(
        "--posteriors",
        action="store_true",
        help="write JSON lines with the words and p(source word | target word), null first",
    )
    parser.add_argument("--save", type=OutputFile, metavar="FILE", help="keep the trained aligner")
    parser.add_argument(
        "--load", type=InputFile, metavar="FILE", help="apply a saved aligner, without training"
    )
    add_device(parser)
    add_output(parser)

    parser = add_command(commands, "score-links", score_links)
    parser.add_argument("gold", type=InputFile, help="i-j for a sure link, ipj for a possible one")
    parser.add_argument("predicted", type=InputFile)
    parser.add_argument(
        "--scope", type=InputFile, metavar="FILE", help="each pair's source words that count"
    )
    parser.add_argument("--json", action="store_true")
    add_output(parser)


def align(options: Options) -> None:
    """Link the words of sentence pairs.

    Writes one line for each pair, of 0-based i-j links, source first.
    """
    from cmtb_plugin.alignment import registry
    from cmtb_plugin.alignment.symmetrize import SYMMETRIZATIONS, to_links
    from cmtb_plugin.corpus.links import format_links
    from cmtb_plugin.corpus.parallel import report_empty, with_one_case
    from cmtb_plugin.segmentation.reading import read_bitext, read_pairs
    from cmtb_plugin.storage.atomic import text_output

    if options.load and (options.model or options.set or options.bitext or options.save):
        raise CmtbError("--load trains nothing, so it takes no --model, --set, --bitext or --save.")
    check_choice("symmetrization", options.symmetrize or "threshold", SYMMETRIZATIONS)
    check_range("--threshold", options.threshold or 0, 0, 1)
    files = [options.source, *filter(None, [options.target])]
    written = read_pairs(files, languages(options))
    report_empty(written, files, "skipped")
    bitext = read_bitext(options.bitext, languages(options))
    pairs, bitext = with_one_case(written, bitext, languages(options))
    if options.load:
        aligner = registry.load_aligner(options.load)
        aligner.check(pairs)
        alignments = aligner.align(pairs)
    else:
        name = options.model or registry.default_for(pairs)
        aligner = registry.make_aligner({"type": name, **settings(options)})
        run = registry.train_and_align if options.save else registry.cached_alignments
        alignments = run(aligner, pairs, bitext)
        if options.save:
            registry.save_aligner(aligner, options.save)
    registry.report_limits(alignments, pairs, bitext)

    way = options.symmetrize or (
        aligner.symmetrization if options.threshold is None else "threshold"
    )
    threshold = aligner.threshold if options.threshold is None else options.threshold
    with text_output(options.output) as file:
        for pair, alignment in zip(written, alignments.items, strict=True):
            line = format_links(to_links(alignment, way, threshold))
            if options.posteriors:
                rows = alignment.posteriors.astype(float).round(4).tolist()
                words = {"source": pair.source, "target": pair.target}
                line = json.dumps({**words, "links": line, "posteriors": rows}, ensure_ascii=False)
            print(line, file=file)
    say(f"Wrote {len(pairs):,} lines, by {aligner.name}.")


def score_links(options: Options) -> None:
    """Score links: precision, recall and alignment error rate."""
    from cmtb_plugin.evaluation.link_scores import score_link_files

    scores = vars(score_link_files(options.gold, options.predicted, options.scope))
    write_scores({name.replace("aer", "AER"): value for name, value in scores.items()}, options)
