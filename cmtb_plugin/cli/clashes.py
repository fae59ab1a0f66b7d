"""The check, before any command runs, that no output would destroy another of its files.

A command needs to declare nothing. Its `output` and its arguments that start with `save` are
written. Any other argument may name a file that is read, unless its metavar says otherwise.
"""

import argparse
import os
import stat
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from cmtb_plugin.cli.options import Options
from cmtb_plugin.errors import CmtbError

_NO_FILE = {"XX", "NAME", "WAY", "URL", "ADDRESS", "KEY=VALUE"}
_UPDATED_IN_PLACE = {("cmtb parse", "input")}
"""Arguments whose CoNLL-U a command writes back whole."""


class _File(NamedTuple):
    argument: str
    path: str
    shown: str
    identity: Hashable


def refuse_clashes(options: Options) -> None:
    parser: argparse.ArgumentParser = options.command_parser
    inputs: list[_File] = []
    outputs: list[_File] = []
    for action in parser._actions:
        value = getattr(options, action.dest, None)
        if action.dest == "output":
            outputs += _files(action, value or "-", stream=1)
        elif action.dest.startswith("save"):
            outputs += _files(action, value, stream=1)
        elif action.choices is None and action.metavar not in _NO_FILE:
            inputs += _files(action, value, stream=0)
    for place, output in enumerate(outputs):
        for other in outputs[:place]:
            if other.identity == output.identity:
                raise CmtbError(
                    f"{other.shown} and {output.shown} are one file.\nGive each output its own."
                )
        for other in inputs:
            if other.identity == output.identity and not _is_update(parser.prog, other, output):
                raise CmtbError(
                    f"{output.shown} would overwrite an input, {other.shown}.\n"
                    "Give the output another name."
                )


def _files(action: argparse.Action, value: object, stream: int) -> Iterator[_File]:
    if isinstance(value, list):
        for item in value:
            yield from _files(action, item, stream)
    elif isinstance(value, str | os.PathLike):
        path = os.fspath(value)
        if stream == 0 and os.path.isdir(path):
            # The folder of a run stands for its model.
            path = os.path.join(path, "model.tar.gz")
        flag = action.option_strings[-1] if action.option_strings else action.dest.upper()
        shown = ("standard input", "standard output")[stream] if path == "-" else f"{flag} {path}"
        identity = _identity(stream if path == "-" else path)
        # An input that does not exist has nothing to lose, and its reader says so better.
        if identity is not None and (stream == 1 or not isinstance(identity, str)):
            yield _File(action.dest, path, shown, identity)


def _identity(file: str | int) -> Hashable:
    """Equal for all names of one file. None for what may be shared, such as a terminal."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(file) if isinstance(file, str) else None
    exclusive = stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)
    return (status.st_dev, status.st_ino) if exclusive else None


def _is_update(command: str, source: _File, output: _File) -> bool:
    from cmtb_plugin.corpus.formats import open_input
    from cmtb_plugin.storage.streams import descriptor_of

    # A stream would grow while it is read. A named file is replaced only at the end.
    replaced = output.path != "-" and descriptor_of(output.path) is None
    return (
        (command, source.argument) in _UPDATED_IN_PLACE
        and replaced
        and os.path.isfile(output.path)
        and open_input(output.path)[0] == "conllu"
    )
