"""`cmtb export`."""

import os
from pathlib import Path

from cmtb_plugin.cli.options import Commands, Options, add_command, say
from cmtb_plugin.errors import CmtbError


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("model", help="a model.tar.gz, or the folder of its run")
    parser.add_argument("-o", "--output", metavar="FILE", help="such as wo.cmtb")
    parser.add_argument("--lang", metavar="XX", help="default: the model's target language")
    parser.add_argument(
        "--script",
        action="append",
        default=[],
        metavar="NAME",
        help="a script to keep an encoder's pieces for, such as Latin, or all; repeatable; "
        "default: those of the language",
    )
    parser.add_argument("--text", metavar="FILE", help="keep the scripts that this text has")
    parser.add_argument(
        "--wheel",
        metavar="FOLDER",
        help="also write a package for pip there; MODEL may then be an exported file",
    )


def export(options: Options) -> None:
    """Write a model as one small file that parses without PyTorch."""
    from cmtb_plugin.export import exporting, wheel
    from cmtb_plugin.loading import is_exported

    if is_exported(options.model):
        if not options.wheel or options.output or options.lang or options.script or options.text:
            raise CmtbError(
                f"{options.model} is exported already.\n"
                "Give the run's model.tar.gz, or give --wheel alone to make a wheel of this file."
            )
    elif options.output in (None, "-"):
        raise CmtbError("the exported model needs a file.\nName it with -o, as in -o wo.cmtb.")
    file = options.output or options.model
    command = options.wheel and wheel.package_name(file).replace("_", "-")
    if options.output:
        scripts = options.script + (exporting.scripts_of_file(options.text) if options.text else [])
        stored = exporting.export(options.model, options.lang, scripts)
        stored.save(file)
        cut = f", with the pieces of {' and '.join(stored.scripts)}" if stored.scripts else ""
        say(f"Wrote {file} ({_megabytes(file)}){cut}.")
    if options.wheel:
        written = wheel.write_wheel(file, options.wheel)
        say(f"Wrote {written} ({_megabytes(written)}). Once pip has installed it: {command} parse FILE")


def _megabytes(path: str | Path) -> str:
    return f"{os.path.getsize(path) / 1e6:.1f} MB"
