"""`cmtb data`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from cmtb_plugin.cli.options import Commands, Options, add_command, add_languages, say
from cmtb_plugin.errors import CmtbError

_OWN_FILES = {
    "train": "trees of the source language",
    "source": "source trees that have translations into this target",
    "translations": "one line for each source tree",
    "text": "plain text in the target language",
    "word_list": "a source word, a tab and a target word on each line",
    "dev": "target trees to score on",
    "test": "target trees to score on",
}


def add_commands(commands: Commands) -> None:
    actions = add_command(commands, "data", data).add_subparsers(metavar="ACTION", required=True)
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
    for kind, meaning in _OWN_FILES.items():
        parser.add_argument(_flag(kind), metavar="FILE", help=meaning)
    parser.add_argument("--bitext", nargs=2, metavar=("SOURCE", "TARGET"), help="parallel text")
    parser.add_argument(
        "--multi", nargs=2, metavar=("NAME", "FILE"), help="one side of a text in many languages"
    )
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
        _store(source_files(options.folder, repositories, options.commercial), options)
    else:
        _store([treebank_files(options.folder, repositories)], options)


def add(options: Options) -> None:
    """Copy your own files to their places."""
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.data import adding
    from cmtb_plugin.data.folder import DataFolder

    kinds = [*_OWN_FILES, "bitext", "multi", "ud"]
    given = {kind: value for kind in kinds if (value := getattr(options, kind))}
    if not given:
        raise CmtbError(f"name a file to add, with one of {', '.join(map(_flag, kinds))}.")
    if options.lang is None and given.keys() - {"train", "ud"}:
        raise CmtbError("give the target language with --lang.")
    source = check_language(options.source_lang)
    folder = DataFolder(options.folder, check_language(options.lang or source), source)
    contents = adding.own_files(folder, {k: v for k, v in given.items() if k in _OWN_FILES})
    if options.bitext:
        contents |= adding.parallel_files(folder, *options.bitext)
    if options.multi:
        contents |= adding.shared_file(folder, *options.multi)
    _store([contents], options)
    if options.ud:
        _store(adding.release_files(options.folder, options.ud), options)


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


def _flag(kind: str) -> str:
    return "--" + kind.replace("_", "-")


def _store(batches: Iterable[dict[Path, list[str]]], options: Options) -> None:
    from cmtb_plugin.data.adding import store

    for contents in batches:
        for path in store(contents, options.replace):
            say(f"Wrote {path}")
