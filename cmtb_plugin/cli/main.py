"""The `cmtb` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import argparse
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from cmtb_plugin import __version__
from cmtb_plugin.cli import (
    aligning,
    asking,
    correcting,
    data,
    experiments,
    exporting,
    mixing,
    parsing,
    releasing,
    reporting,
    reviewing,
    scoring,
    serving,
    showing,
    starting,
    tokenizing,
    tuning,
)
from cmtb_plugin.cli.files import guarding_files
from cmtb_plugin.cli.options import CommandParser
from cmtb_plugin.errors import explained
from cmtb_plugin.startup import prepare_command
from cmtb_plugin.storage.streams import standard_output


def build_parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="cmtb",
        description="Dependency parsers for languages without a treebank. "
        "Train one with `allennlp train`; these commands are the steps before and after.",
    )
    parser.add_argument("--version", action="version", version=f"cmtb {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for group in (
        starting,
        data,
        reporting,
        asking,
        aligning,
        mixing,
        tokenizing,
        parsing,
        correcting,
        reviewing,
        tuning,
        releasing,
        scoring,
        showing,
        serving,
        exporting,
        experiments,
    ):
        group.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_command()
    logger, handler = logging.getLogger("cmtb_plugin"), logging.StreamHandler()
    logger.addHandler(handler)
    try:
        with standard_output() as stream, redirect_stdout(stream):
            options = build_parser().parse_args(arguments)
            with guarding_files(options):
                options.run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except Exception as error:
        if (message := explained(error)) is None:
            raise
        print(message.report(), file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
    return 0
