"""`cmtb suggest` and `cmtb review`: what to correct next, and what to look at again."""

import itertools
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.cli.parsing import add_model, add_text, open_parser
from cmtb_plugin.errors import CmtbError, check_range

if TYPE_CHECKING:
    from cmtb_plugin.annotation.reviewing import Dispute


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "suggest", suggest)
    add_model(parser)
    add_text(parser)
    parser.add_argument(
        "-n", "--number", type=int, default=20, metavar="N", help="of sentences; default: 20"
    )
    parser.add_argument(
        "--exclude",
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

    parser = add_command(commands, "review", review)
    add_model(parser)
    parser.add_argument("trees", nargs="+", help="CoNLL-U files, wholly or partly annotated")
    parser.add_argument(
        "-n", "--number", type=int, default=20, metavar="N", help="of arcs; default: 20"
    )
    parser.add_argument("--json", action="store_true", help="write a JSON list, not a table")
    add_output(parser)


def suggest(options: Options) -> None:
    """Choose and parse the sentences that are most worth correcting next."""
    from cmtb_plugin.annotation.suggesting import choose, sample_new
    from cmtb_plugin.corpus.conll import read_conllu, write_conllu
    from cmtb_plugin.corpus.lines import display_name
    from cmtb_plugin.corpus.sentence import Tree
    from cmtb_plugin.parsing.columns import with_id_and_text
    from cmtb_plugin.progress import progress
    from cmtb_plugin.segmentation.reading import read_sentences

    check_range("-n", options.number, 1)
    check_range("--sample", options.sample, 1)
    done = [sentence for path in options.exclude for sentence in read_conllu(path)]
    parser = open_parser(options, probabilities=True)
    read = read_sentences(options.input, parser.segmenter, options.layout)
    named = (with_id_and_text(sentence, number) for number, sentence in enumerate(read, 1))
    sample, count = sample_new(named, done, max(options.sample, options.number))
    parses = progress(parser.stream(sample), "parsing", "sentences")
    trees = [sentence for sentence in parses if isinstance(sentence, Tree)]
    chosen = [trees[place] for place in itertools.islice(choose(trees, done), options.number)]
    if not chosen:
        raise CmtbError(f"{display_name(options.input)} holds no sentence that is left to correct.")
    write_conllu(chosen, options.output)
    among = f"a sample of {len(sample):,} of " * (len(sample) < count) + f"{count:,}"
    say(f"Chose {len(chosen):,} of {among} sentences, with {sum(map(len, chosen)):,} words.")


def review(options: Options) -> None:
    """List the arcs of your own trees that a model disputes most firmly: likely slips."""
    from cmtb_plugin.annotation.reviewing import disputes
    from cmtb_plugin.corpus.conll import read_partial_trees
    from cmtb_plugin.parsing.columns import warn_of_unknown_tags
    from cmtb_plugin.storage.atomic import text_output

    check_range("-n", options.number, 1)
    trees = [tree for path in options.trees for tree in read_partial_trees(path)]
    parser = open_parser(options)
    trees = list(warn_of_unknown_tags(trees, parser.model.inventory))
    found = disputes(parser.model, trees, parser.language)
    records = [_record(dispute) for dispute in found[: options.number]]
    with text_output(options.output) as file:
        if options.json:
            print(json.dumps(records, ensure_ascii=False, indent=2), file=file)
        elif records:
            file.writelines(_table(records))
    say(f"Listed {len(records):,} of {len(found):,} disputed arcs.")


def _record(dispute: "Dispute") -> dict[str, Any]:
    sentence, index = dispute.sentence, dispute.word
    file, _, line = sentence.where_is(index).rpartition(", line ")

    def arc(head: int | None, label: str) -> dict[str, Any]:
        return {
            "head": head,
            "head_word": sentence.words[head - 1] if head else None,
            "label": label,
        }

    return {
        "odds": round(dispute.odds, 1),
        "file": file,
        "line": int(line),
        "sent_id": sentence.comment("sent_id"),
        "id": index + 1,
        "word": sentence.words[index],
        "yours": arc(sentence.heads[index], sentence.labels[index]),
        "model": arc(dispute.head, dispute.label),
    }


def _table(records: list[dict[str, Any]]) -> Iterator[str]:
    def arc(head: int | None, head_word: str | None, label: str) -> str:
        return f"{label} of {head} {head_word}" if head else label

    rows = [("Odds", "Place", "sent_id", "Word", "Yours", "The model's")]
    rows += [
        (
            f"{record['odds']:,.0f}",
            f"{record['file']}:{record['line']}",
            record["sent_id"] or "-",
            f"{record['id']} {record['word']}",
            arc(**record["yours"]),
            arc(**record["model"]),
        )
        for record in records
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
