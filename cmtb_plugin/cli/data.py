"""`cmtb data`."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from cmtb_plugin.cli.options import (
    CommandParser,
    Commands,
    Options,
    add_command,
    add_languages,
    say,
)
from cmtb_plugin.cli.reading import add_reading_flags, read_options
from cmtb_plugin.errors import CmtbError

_TREEBANKS = {
    "train": "trees of the source language",
    "source": "source trees that have translations into this target",
    "dev": "target trees to score on",
    "test": "target trees to score on",
}


class _LateParser(CommandParser):
    """Gets some flags only when it is used, so that other commands start without their imports."""

    add_late_flags: Callable[[argparse.ArgumentParser], None] | None = None

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if add_flags := self.add_late_flags:
            self.add_late_flags = None
            add_flags(self)
        return super().parse_known_args(args, namespace)


def add_commands(commands: Commands) -> None:
    actions = add_command(commands, "data", data).add_subparsers(
        metavar="ACTION", required=True, parser_class=_LateParser
    )
    parser = add_command(actions, "fetch", fetch)
    _add_folder_to_write(parser)
    names = parser.add_argument("treebanks", nargs="+", metavar="treebank", help="UD_English-EWT")
    # With nargs="*", argparse would refuse the names that follow a flag.
    names.required = False
    parser.add_argument(
        "--sources",
        action="store_true",
        help="put training trees in ud/ for cmtb.auto; default: those of 47 languages",
    )
    parser.add_argument(
        "--commercial", action="store_true", help="with --sources: no non-commercial licences"
    )
    parser.add_argument("--release", help="of Universal Dependencies; default: 2.16")
    parser.add_argument("--lang", metavar="XX", help="UD's code, if the name does not give it")
    parser.add_argument("--server", metavar="URL", help="a mirror of UD's repositories")
    parser = add_command(actions, "add", add)
    _add_folder_to_write(parser)
    add_languages(parser, required=False)
    # A file may name its own pivot, so English is only the last resort.
    parser.set_defaults(source_lang=None)
    parser.add_argument("--name", help="tells this resource from others of its kind")
    parser.add_late_flags = _add_kinds  # type: ignore[attr-defined]
    add_reading_flags(parser, columns=True)
    for flag, meaning in _TREEBANKS.items():
        parser.add_argument(f"--{flag}", action="append", nargs=1, metavar="FILE", help=meaning)
    parser.add_argument(
        "--ud", type=Path, metavar="FOLDER", help="a UD release, or one treebank's folder"
    )
    parser = add_command(actions, "check", check)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)


def data(options: Options) -> None:
    """Lay out or check a data folder."""


def fetch(options: Options) -> None:
    """Download treebanks of Universal Dependencies."""
    from cmtb_plugin.catalogue.treebanks import UD_RELEASE, default_sources
    from cmtb_plugin.data.fetching import (
        UD_SERVER,
        Repository,
        source_files,
        treebank_files,
    )

    if not (options.treebanks or options.sources):
        raise CmtbError("name a treebank, such as UD_English-EWT, or give --sources.")
    if options.commercial and not options.sources:
        raise CmtbError("--commercial chooses among the treebanks of --sources; give that too.")
    names = options.treebanks or list(default_sources())
    if options.lang and len(names) > 1:
        raise CmtbError("with --lang, fetch one treebank at a time.")
    release, server = options.release or UD_RELEASE, options.server or UD_SERVER
    repositories = [Repository.named(name, options.lang, release, server) for name in names]
    if options.sources:
        found = source_files(options.folder, repositories, options.commercial, options.replace)
        _store(found, options)
    else:
        _store([treebank_files(options.folder, repositories)], options)


def add(options: Options) -> None:
    """Copy your own files to their places."""
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.data.adding import add_files
    from cmtb_plugin.data.language import KINDS
    from cmtb_plugin.data.resource import Request
    from cmtb_plugin.data.treebank_files import release_files

    flags = [*(kind.flag for kind in KINDS), *_TREEBANKS]
    given = {}
    for flag in flags:
        if values := getattr(options, flag.replace("-", "_")):
            if len(values) > 1:
                raise CmtbError(f"--{flag} is given twice.\nRun the command again to add more.")
            given[flag] = values[0]
    if not (given or options.ud):
        raise CmtbError(f"name a file to add, with one of --{', --'.join(flags)}, --ud.")
    if options.lang is None and given.keys() - {"train"}:
        raise CmtbError("give the target language with --lang.")
    pivot = options.source_lang and check_language(options.source_lang)
    language = check_language(options.lang or pivot or "en")
    request = Request(options.folder, language, pivot, read_options(options))
    for path in add_files(given, request, options.name, options.replace):
        say(f"Wrote {path}")
    if options.ud:
        _store(release_files(options.folder, options.ud), options)


def check(options: Options) -> None:
    """Say what a folder holds, lacks, or has wrong."""
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.data.checking import check_folder

    language = options.lang and check_language(options.lang)
    errors = 0
    for finding in check_folder(options.folder, language, check_language(options.source_lang)):
        print(f"{finding.level:<6}{finding.message}")
        errors += finding.level == "error"
    if errors:
        raise CmtbError(f"{options.folder} is not ready: see the lines marked as errors.")


def _add_folder_to_write(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replace", action="store_true", help="overwrite files that differ")


def _add_kinds(parser: argparse.ArgumentParser) -> None:
    from cmtb_plugin.data.language import KINDS

    group = parser.add_argument_group("resources to learn from")
    for kind in KINDS:
        group.add_argument(
            f"--{kind.flag}",
            action="append",
            nargs=kind.nargs,
            metavar=kind.metavar,
            help=kind.help,
        )


def _store(batches: Iterable[dict[Path, list[str]]], options: Options) -> None:
    from cmtb_plugin.data.adding import store

    for contents in batches:
        for path in store(contents, options.replace):
            say(f"Wrote {path}")
