"""Options that several commands share."""

import argparse
import json
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cmtb_plugin.cli.files import InputFile, OutputFile
from cmtb_plugin.errors import CmtbError

if TYPE_CHECKING:
    from cmtb_plugin.corpus.parallel import Languages

Options = argparse.Namespace
Commands = Any
"""argparse keeps the class of its subparsers private."""


class CommandParser(argparse.ArgumentParser):
    """Takes flags before, between and after the files."""

    _intermixing = True

    def add_subparsers(self, **options: Any) -> Commands:
        self._intermixing = False
        return super().add_subparsers(**options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        # Intermixed parsing forgets a "--", and up to Python 3.12 it calls this method.
        if not self._intermixing or "--" in (args or ()):
            return super().parse_known_args(args, namespace)
        self._intermixing = False
        try:
            return self.parse_known_intermixed_args(args, namespace)
        finally:
            self._intermixing = True


def add_command(
    commands: Commands, name: str, run: Callable[[Options], None]
) -> argparse.ArgumentParser:
    """The help is the docstring of `run`, whose first line stands in the list of commands."""
    text = run.__doc__ or ""
    parser = commands.add_parser(name, help=text.partition("\n")[0], description=text)
    parser.set_defaults(run=run)
    return parser


def add_output(
    parser: argparse.ArgumentParser, help: str = "default: standard output", required: bool = False
) -> None:
    parser.add_argument(
        "-o", "--output", type=OutputFile, required=required, metavar="FILE", help=help
    )
    parser.add_argument(
        "--replace", action="store_true", help="overwrite even CoNLL-U that may hold your work"
    )


def add_languages(
    parser: argparse.ArgumentParser, required: bool, default: str | None = None
) -> None:
    parser.add_argument(
        "--lang", required=required, default=default, metavar="XX", help="the target's ISO 639 code"
    )
    parser.add_argument("--source-lang", default="en", metavar="XX", help="default: en")


def add_parallel_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bitext",
        type=InputFile,
        nargs="+",
        action="append",
        default=[],
        metavar="FILE",
        help="extra parallel text: two files, or one with 'source ||| target' lines; repeatable",
    )
    parser.add_argument("--tokenized", action="store_true", help="split all text at spaces only")


def add_settings(parser: argparse.ArgumentParser, owner: str) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=f"a setting of the {owner}, with JSON or plain text as its value; repeatable",
    )


def settings(options: Options) -> dict[str, Any]:
    found = {}
    for item in options.set:
        key, equals, value = item.partition("=")
        if not equals:
            raise CmtbError(f"--set takes KEY=VALUE, not {item!r}.")
        try:
            found[key] = json.loads(value)
        except json.JSONDecodeError:
            found[key] = value
    return found


def languages(options: Options) -> "Languages":
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.corpus.parallel import Languages

    codes = check_language(options.source_lang), check_language(options.lang)
    return Languages(*codes, getattr(options, "tokenized", False))


def say(message: str) -> None:
    print(message, file=sys.stderr)


def write_scores(scores: dict[str, float], options: Options) -> None:
    from cmtb_plugin.storage.atomic import text_output

    with text_output(options.output) as file:
        if options.json:
            print(json.dumps(scores), file=file)
        else:
            for name, value in scores.items():
                print(f"{name:<10}{value:>8{'.2f' if isinstance(value, float) else ''}}", file=file)
