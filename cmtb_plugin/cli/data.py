"""`cmtb data`."""

from pathlib import Path

from cmtb_plugin.cli.options import (
    Commands,
    Options,
    add_command,
    add_languages,
    say,
)
from cmtb_plugin.errors import CmtbError

_LOCAL_FILES = {
    "train": "{source}/train.conllu",
    "source": "{target}/source.conllu",
    "translations": "{target}/translations.txt",
    "dev": "{target}/dev.conllu",
    "test": "{target}/test.conllu",
}


def add_commands(commands: Commands) -> None:
    actions = add_command(commands, "data", data).add_subparsers(metavar="ACTION", required=True)
    parser = add_command(actions, "fetch", fetch)
    parser.add_argument("folder", type=Path)
    parser.add_argument("treebanks", nargs="+", metavar="treebank", help="such as UD_English-EWT")
    parser.add_argument("--release", help="of Universal Dependencies; default: 2.16")
    parser.add_argument("--lang", metavar="XX", help="UD's code, if the name does not give it")
    parser.add_argument("--server", metavar="URL", help="a mirror of UD's repositories")
    parser = add_command(actions, "add", add)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    for flag, name in _LOCAL_FILES.items():
        parser.add_argument(f"--{flag}", metavar="FILE", help=f"becomes {name}")
    parser.add_argument("--bitext", nargs=2, metavar=("SOURCE", "TARGET"), help="parallel text")
    parser = add_command(actions, "check", check)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)


def data(options: Options) -> None:
    """Lay out or check a data folder."""


def fetch(options: Options) -> None:
    """Download treebanks of Universal Dependencies."""
    from cmtb_plugin.workflows.data_folder import UD_RELEASE, UD_SERVER, fetch_treebank

    if options.lang and len(options.treebanks) > 1:
        raise CmtbError("with --lang, fetch one treebank at a time.")
    release, server = options.release or UD_RELEASE, options.server or UD_SERVER
    for name in options.treebanks:
        for path in fetch_treebank(options.folder, name, options.lang, release, server):
            say(f"Wrote {path}")


def add(options: Options) -> None:
    """Copy your own files to their places."""
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.workflows.data_folder import add_files

    given = {name: getattr(options, flag) for flag, name in _LOCAL_FILES.items()}
    sides = ("{target}/bitext.{source}", "{target}/bitext.{target}")
    given |= zip(sides, options.bitext or (), strict=False)
    given = {name: path for name, path in given.items() if path}
    if not given:
        raise CmtbError(f"name a file to add, with --{', --'.join(_LOCAL_FILES)} or --bitext.")
    if options.lang is None and any("{target}" in name for name in given):
        raise CmtbError("give the target language with --lang.")
    source, target = (
        check_language(options.source_lang),
        options.lang and check_language(options.lang),
    )
    files = {name.format(source=source, target=target): path for name, path in given.items()}
    for path in add_files(options.folder, files):
        say(f"Wrote {path}")


def check(options: Options) -> None:
    """Say what a folder holds, lacks, or has wrong."""
    from cmtb_plugin.workflows.data_folder import check_folder

    errors = 0
    for finding in check_folder(options.folder, options.lang, options.source_lang):
        print(f"{finding.level:<6}{finding.message}")
        errors += finding.level == "error"
    if errors:
        raise CmtbError(f"{options.folder} is not ready: see the lines marked as errors.")
