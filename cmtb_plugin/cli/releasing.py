"""`cmtb release`."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cmtb_plugin.cli.correcting import add_checked
from cmtb_plugin.cli.files import InputFile, guarding
from cmtb_plugin.cli.options import Commands, Options, add_command
from cmtb_plugin.errors import CmtbError, check_choice

if TYPE_CHECKING:
    from cmtb_plugin.annotation.release.registering import Unregistered

_ERRORS_SHOWN = 20


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "release", release)
    parser.add_argument("trees", type=InputFile, nargs="+", help="CoNLL-U files")
    parser.add_argument("--lang", required=True, metavar="XX", help="the language's ISO 639 code")
    parser.add_argument("--name", required=True, help="the treebank's, such as Giella")
    parser.add_argument(
        "-o", "--output", dest="folder", required=True, metavar="DIR", help="the repository"
    )
    parser.add_argument("--replace", action="store_true", help="renew an earlier release in DIR")
    add_checked(parser)
    parser.add_argument("--license", metavar="NAME", help="default: CC BY-SA 4.0")
    parser.add_argument(
        "--genre", action="append", default=[], help="such as spoken or fiction; repeatable"
    )
    parser.add_argument(
        "--contributor", action="append", default=[], metavar="'LAST, FIRST'", help="repeatable"
    )
    parser.add_argument("--contact", metavar="ADDRESS", help="the maintainer's e-mail address")
    parser.add_argument("--json", action="store_true", help="write the report as a JSON object")


def release(options: Options) -> None:
    """Write your checked trees as a repository for Universal Dependencies.

    The report lists what you have to register with UD, and what else stands in the way.
    """
    from cmtb_plugin.annotation.release.registering import check
    from cmtb_plugin.annotation.release.repository import Repository
    from cmtb_plugin.annotation.release.selecting import select
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.corpus.conll import read_conllu

    language, metadata = check_language(options.lang), _metadata(options)
    repository = Repository(Path(options.folder), language, options.name)
    with contextlib.ExitStack() as guards:
        for path in repository.files.values():
            guards.enter_context(guarding(path, options.replace))
        chosen = select([list(read_conllu(path)) for path in options.trees], options.checked)
        left_out = {
            reason: [sentence.where for sentence in getattr(chosen, reason)]
            for reason in ("unchecked", "incomplete")
        }
        if not chosen.released:
            raise CmtbError("\n".join(["there is no sentence to release.", *_omissions(left_out)]))
        split = repository.write(chosen.released, metadata)
    findings = check(chosen.released, language)
    obstacles = list(repository.obstacles(chosen.released))
    if not findings.is_known:
        obstacles.insert(0, "UD lacks the language. Ask its release team to add it, and write its "
                         "page of guidelines.")  # fmt: skip
    report = {
        "repository": repository.title,
        "license": repository.licence(),
        "parts": {
            part: {"sentences": len(own), "words": sum(map(len, own))}
            for part, own in split.parts.items()
        },
        "left_out": left_out,
        "to_register": list(map(_entry, findings.unregistered)),
        "errors": [{"place": x.where, "rule": x.rule, "text": x.text} for x in findings.errors],
        "obstacles": obstacles,
    }
    print(json.dumps(report, ensure_ascii=False) if options.json else "\n".join(_lines(report)))


def _metadata(options: Options) -> dict[str, str]:
    from cmtb_plugin.annotation.release.readme import GENRES, licence_named

    genres = " ".join(options.genre).lower().replace(",", " ").split()
    for genre in genres:
        check_choice("genre", genre, GENRES)
    given = {
        "License": options.license and licence_named(options.license),
        "Genre": " ".join(dict.fromkeys(genres)),
        "Contributors": "; ".join(options.contributor),
        "Contact": options.contact,
    }
    return {key: value for key, value in given.items() if value}


def _entry(found: "Unregistered") -> dict[str, Any]:
    sentence = found.sentence
    words = (f"[{word}]" if at == found.word else word for at, word in enumerate(sentence.words))
    return {
        "kind": found.kind,
        "name": found.name,
        "words": found.words,
        "example": " ".join(words),
        "place": sentence.where_is(found.word),
    }


def _omissions(left_out: dict[str, list[str]]) -> Iterator[str]:
    if places := left_out["unchecked"]:
        yield f"Left out, since nobody has checked them: {len(places):,}, from {places[0]} on."
        yield "Mark those that you have checked with '# checked = yes', or give --checked."
    if places := left_out["incomplete"]:
        yield f"Left out for lack of a tag, head or label: {len(places):,}, from {places[0]} on."


def _lines(report: dict[str, Any]) -> Iterator[str]:
    from cmtb_plugin.annotation.release.registering import FORMS

    yield f"Wrote {report['repository']}, under the licence {report['license']}."
    for part, size in report["parts"].items():
        yield f"  {part:<6}{size['sentences']:>8,} sentences{size['words']:>10,} words"
    yield from _omissions(report["left_out"])
    for kind, group in itertools.groupby(report["to_register"], lambda entry: entry["kind"]):
        entries = list(group)
        width = max(len(entry["name"]) for entry in entries)
        yield f"\nRegister these {kind} at {FORMS[kind]}"
        for x in entries:
            yield f"  {x['name']:<{width}} {x['words']:>5,}×  {x['example']}  ({x['place']})"
    if errors := report["errors"]:
        shown = f" These are the first {_ERRORS_SHOWN}; --json lists all."
        yield f"\nErrors by UD's validator: {len(errors):,}.{shown * (len(errors) > _ERRORS_SHOWN)}"
        yield from (f"  {x['place']}: {x['text']}" for x in errors[:_ERRORS_SHOWN])
    elif not report["to_register"]:
        yield "\nThe trees pass all five levels of UD's validator."
    if report["obstacles"]:
        yield "\nAlso in the way:"
        yield from (f"  {obstacle}" for obstacle in report["obstacles"])
