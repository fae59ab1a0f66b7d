"""`cmtb review`: what to look at again."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.cli.parsing import add_model, open_parser
from cmtb_plugin.errors import CmtbError, check_range

if TYPE_CHECKING:
    from cmtb_plugin.annotation.reviewing import Dispute
    from cmtb_plugin.corpus.sentence import Sentence


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "review", review)
    add_model(parser)
    parser.add_argument(
        "trees", nargs="+", type=InputFile, help="CoNLL-U files, wholly or partly annotated"
    )
    parser.add_argument(
        "-n", "--number", type=int, default=20, metavar="N", help="of disputed arcs; default: 20"
    )
    parser.add_argument("--json", action="store_true", help="write the disputed arcs as JSON")
    add_output(parser)


def review(options: Options) -> None:
    """List the errors that UD's validator finds in your trees, and the arcs a model disputes."""
    from cmtb_plugin.annotation.reviewing import disputes, errors
    from cmtb_plugin.parsing.rules import is_ud
    from cmtb_plugin.storage.atomic import text_output

    check_range("-n", options.number, 1)
    files = list(map(_read, options.trees))
    parser = open_parser(options)
    model, language = parser.model, parser.language
    validates = is_ud(model.inventory.labels)
    # Each file by itself, since two rounds or versions of a corpus may share a sent_id.
    refused = [error for trees in files if validates for error in errors(model, trees, language)]
    explained = [f"{error.where}: {error.text} [{error.rule}]" for error in refused]
    found = disputes(model, [tree for trees in files for tree in trees], language)
    records = [_record(dispute) for dispute in found[: options.number]]
    if options.json:
        for line in explained:
            say(line)
        parts = [[json.dumps(records, ensure_ascii=False, indent=2)]]
    else:
        parts = [explained, list(_table(records)) if records else []]
    with text_output(options.output) as file:
        file.write("\n".join("".join(f"{line}\n" for line in part) for part in parts if part))
    if validates:
        say(f"Errors at levels 1 to 3 of UD's validator: {len(refused):,}.")
    else:
        say("UD's validator was not run, since the model has the labels of another scheme.")
    say(f"Listed {len(records):,} of {len(found):,} disputed arcs.")
    if found and not model.card.corrected:
        say(
            "The model has not learnt from any trees of yours, so it is no judge of them: most "
            "disputes will be its own errors. `cmtb tune` teaches it."
        )


def _read(path: str) -> list["Sentence"]:
    from cmtb_plugin.corpus.conll import read_conllu
    from cmtb_plugin.corpus.lines import display_name

    sentences = list(read_conllu(path))
    if all(head is None for sentence in sentences for head in sentence.heads):
        raise CmtbError(f"{display_name(path)} holds no word with a HEAD.")
    return sentences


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
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
