"""The `cmtb` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from cmtb_plugin import __version__
from cmtb_plugin.cli import aligning, data, experiments, mixing, parsing, scoring, starting
from cmtb_plugin.errors import CmtbError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cmtb",
        description="Dependency parsers for languages without a treebank. "
        "Train one with `allennlp train`; these commands are the steps before and after.",
    )
    parser.add_argument("--version", action="version", version=f"cmtb {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for group in (starting, data, aligning, mixing, parsing, scoring, experiments):
        group.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    logger, handler = logging.getLogger("cmtb_plugin"), logging.StreamHandler()
    logger.addHandler(handler)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        options.run(options)
    except CmtbError as error:
        print(error.report(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        logger.removeHandler(handler)
    return 0
