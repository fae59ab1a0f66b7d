"""`cmtb suggest` and `cmtb merge`: a round of correcting starts and ends."""

import argparse
import itertools
from collections.abc import Iterator

from cmtb_plugin.cli.files import InputFile, allow_in_place
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.cli.parsing import add_model, add_text, open_parser, read_input
from cmtb_plugin.errors import CmtbError, check_range


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "suggest", suggest)
    add_model(parser)
    add_text(parser)
    parser.add_argument(
        "-n", "--number", type=int, default=20, metavar="N", help="of sentences; default: 20"
    )
    parser.add_argument(
        "--exclude",
        type=InputFile,
        nargs="+",
        action="extend",
        default=[],
        metavar="TREES",
        help="CoNLL-U files of the sentences that are done",
    )
    parser.add_argument(
        "--sample",
        type=int,
        default=5_000,
        metavar="N",
        help="of a longer text, only this many sentences are considered; default: 5000",
    )
    add_output(parser)

    parser = add_command(commands, "merge", merge)
    parser.add_argument("corpus", type=InputFile, help="CoNLL-U; it may be the output too")
    parser.add_argument("rounds", type=InputFile, nargs="+", help="corrected CoNLL-U files")
    add_checked(parser)
    add_output(parser)
    allow_in_place(parser, "corpus", lambda options: True)


def add_checked(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--checked",
        choices=("marked", "changed", "all"),
        help="the parsed sentences that you have checked throughout: only those marked "
        "'# checked = yes', also those that you changed, or all; default: also those at the start "
        "of a file, as far as you have corrected most trees",
    )


def suggest(options: Options) -> None:
    """Choose and parse the sentences that are most worth correcting next."""
    from cmtb_plugin.annotation.sentence_ids import id_of, with_id
    from cmtb_plugin.annotation.suggesting import choose, is_done, sample_new
    from cmtb_plugin.corpus.conll import read_conllu, write_conllu
    from cmtb_plugin.corpus.lines import display_name
    from cmtb_plugin.corpus.sentence import Sentence, Tree
    from cmtb_plugin.parsing.columns import with_id_and_text
    from cmtb_plugin.progress import progress

    check_range("-n", options.number, 1)
    check_range("--sample", options.sample, 1)
    done = [sentence for path in options.exclude for sentence in read_conllu(path)]
    parser = open_parser(options, probabilities=True)
    parser.record, approved = True, set(parser.model.card.approved)
    taken = set(map(id_of, done))

    def candidates() -> Iterator[Sentence]:
        for number, sentence in enumerate(read_input(options, parser), 1):
            if is_done(sentence, approved):
                done.append(sentence)
            # Another segmenter may have given this number to another sentence of the text.
            elif id_of(sentence) == str(number) and str(number) in taken:
                yield with_id_and_text(with_id(sentence, None), number)
            else:
                yield with_id_and_text(sentence, number)

    sample, count = sample_new(candidates(), done, max(options.sample, options.number))
    parses = progress(parser.stream(sample), "parsing", "sentences")
    trees = [sentence for sentence in parses if isinstance(sentence, Tree)]
    chosen = [trees[place] for place in itertools.islice(choose(trees, done), options.number)]
    if not chosen:
        raise CmtbError(f"{display_name(options.input)} holds no sentence that is left to correct.")
    write_conllu(chosen, options.output)
    among = f"a sample of {len(sample):,} of " * (len(sample) < count) + f"{count:,}"
    say(f"Chose {len(chosen):,} of {among} sentences, with {sum(map(len, chosen)):,} words.")


def merge(options: Options) -> None:
    """Put corrected sentences back into their corpus, by sent_id."""
    from cmtb_plugin.annotation import merging
    from cmtb_plugin.corpus.conll import read_annotated, read_conllu, write_conllu

    corpus, lines = list(read_conllu(options.corpus)), []
    for path in options.rounds:
        merged = merging.merge(corpus, read_annotated(path), options.checked)
        if merged.overruled and not options.replace:
            old, new = merged.overruled[0]
            raise CmtbError(
                f"{new.where} would replace other work of yours, in {old.where}. "
                f"Such sentences: {len(merged.overruled):,}.\n"
                "Add --replace if the round is right, or else take them out of it."
            )
        corpus = merged.sentences
        counts = {
            "merged as checked": merged.checked,
            "merged with your changes, but not as checked": merged.changed,
            "of them new to the corpus, at its end": merged.added,
            "left out, since only a model has written them": merged.untouched,
        }
        lines.append(f"{path}: {'; '.join(f'{n:,} {what}' for what, n in counts.items() if n)}.")
        if merged.changed or merged.untouched:
            lines.append("If you have checked them all, add --checked all.")
    write_conllu(corpus, options.output)
    say("\n".join(lines))
