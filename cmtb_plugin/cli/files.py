"""The files of a command, and the check before it runs that none of them would be lost.

An argument says what it is by its type: `type=InputFile` or `type=OutputFile`.
"""

import os
import stat
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, check_writable, watching
from cmtb_plugin.storage.streams import descriptor_of


class InputFile(str):
    """A file that is read. "-" is standard input, and a run's folder stands for its model."""


class OutputFile(str):
    """A file that is written. "-" is standard output."""


_File = TypeVar("_File", InputFile, OutputFile)


def allow_in_place(
    parser: ArgumentParser, argument: str, loses_nothing: Callable[[Namespace], bool]
) -> None:
    """Let the output be the CoNLL-U file of `argument`, which the command writes back whole.

    Where `loses_nothing` holds of the options, that needs no --replace.
    """
    parser.set_defaults(in_place=(argument, loses_nothing))


@contextmanager
def guarding_files(options: Namespace) -> Iterator[None]:
    """Refuse a command that would lose a file. While it runs, watch its outputs for changes."""
    values = list(vars(options).values())
    inputs, outputs = list(_files_in(values, InputFile)), list(_files_in(values, OutputFile))
    if getattr(options, "output", None) is None:
        outputs.append(OutputFile("-"))
    for place, output in enumerate(outputs):
        for other in outputs[:place]:
            if _are_one(other, output):
                raise CmtbError(
                    f"{_shown(other)} and {_shown(output)} are one file.\nGive each output its own."
                )
    with ExitStack() as guards:
        for output in outputs:
            replace = _is_kept_in_place(output, options) or getattr(options, "replace", False)
            if not _is_stream(output):
                guards.enter_context(guarding(output, replace, inputs))
        yield


@contextmanager
def guarding(output: PathLike, replace: bool, inputs: Sequence[str] = ()) -> Iterator[None]:
    """The rule for one output. A command calls this for a file whose name it works out itself."""
    check_writable(output)
    with watching(output):
        if not replace and _may_hold_work(os.path.realpath(output), inputs):
            raise CmtbError(
                f"{output} is CoNLL-U that may hold your work.\n"
                "Give the output another name, or add --replace."
            )
        yield


def _may_hold_work(path: str, inputs: Sequence[str]) -> bool:
    if not os.path.isfile(path):
        return False

    from cmtb_plugin.parsing.replacing import may_hold_work

    return may_hold_work(path, [file for file in inputs if not _is_stream(file)])


def _is_kept_in_place(output: OutputFile, options: Namespace) -> bool:
    """Whether the output is an input, all of which it keeps. Most inputs may not be outputs."""
    updated, loses_nothing = getattr(options, "in_place", (None, None))
    kept = False
    for argument, value in vars(options).items():
        for source in _files_in(value, InputFile):
            if not _are_one(source, output):
                continue
            # A stream would grow while it is read. A named file is replaced only at the end.
            if argument != updated or _is_stream(output) or not _has_words(_path_of(output)):
                raise CmtbError(
                    f"{_shown(output)} would overwrite an input, {_shown(source)}.\n"
                    "Give the output another name."
                )
            kept = bool(loses_nothing and loses_nothing(options))
    return kept


def _files_in(value: object, kind: type[_File]) -> Iterator[_File]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _files_in(item, kind)


def _shown(file: str) -> str:
    if file != "-":
        return file
    return "standard input" if isinstance(file, InputFile) else "standard output"


def _is_stream(file: str) -> bool:
    return file == "-" or descriptor_of(file) is not None


def _path_of(file: str) -> str:
    """As `atomic_path` finds it, for which `a/` and `missing/../a` are both `a`."""
    if isinstance(file, InputFile) and os.path.isdir(file):
        file = os.path.join(file, "model.tar.gz")
    return os.path.realpath(file)


def _are_one(first: str, second: str) -> bool:
    return (identity := _identity(first)) is not None and identity == _identity(second)


def _identity(file: str) -> Hashable:
    """Equal for all names of one file. None for what may be shared, such as a terminal."""
    descriptor = int(isinstance(file, OutputFile)) if file == "-" else descriptor_of(file)
    try:
        status = os.stat(_path_of(file) if descriptor is None else descriptor)
    except OSError:
        # An input that does not exist has nothing to lose, and its reader says so better.
        return _path_of(file) if isinstance(file, OutputFile) and descriptor is None else None
    exclusive = stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)
    return (status.st_dev, status.st_ino) if exclusive else None


def _has_words(path: str) -> bool:
    from cmtb_plugin.corpus.lines import read_lines
    from cmtb_plugin.parsing.replacing import is_conllu

    return is_conllu(path) and any(line.lstrip()[:1].isdecimal() for _, line in read_lines(path))
