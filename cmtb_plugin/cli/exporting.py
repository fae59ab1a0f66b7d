"""`cmtb export`."""

import os
from pathlib import Path

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.errors import CmtbError

_ALL_SCRIPTS = "all"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("model", type=InputFile, help="a model.tar.gz, or the folder of its run")
    add_output(parser, help="such as wo.cmtb")
    parser.add_argument("--lang", metavar="XX", help="default: the model's target language")
    parser.add_argument(
        "--script",
        action="append",
        default=[],
        metavar="NAME",
        help="a script to keep an encoder's pieces for, such as Latin, or all; repeatable; "
        "default: those of the training text",
    )
    parser.add_argument(
        "--text", type=InputFile, metavar="FILE", help="keep the scripts that this text has"
    )
    parser.add_argument(
        "--wheel",
        metavar="FOLDER",
        help="also write a package for pip there; MODEL may then be an exported file",
    )


def export(options: Options) -> None:
    """Write a model as one small file that parses without PyTorch."""
    from cmtb_plugin.export import wheel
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
        _write_model(options)
    if options.wheel:
        written = wheel.write_wheel(file, options.wheel)
        size = _megabytes(written)
        say(f"Wrote {written} ({size}). Once pip has installed it: {command} parse FILE")


def _write_model(options: Options) -> None:
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.loading import load_parser

    language, scripts = options.lang and check_language(options.lang), _scripts(options)
    model = load_parser(options.model, device="cpu").model
    # Only now, since loading says what to do where PyTorch is missing.
    from cmtb_plugin.export.exporting import export_model

    stored = export_model(model, language, scripts)
    stored.save(options.output)
    cut = f", with the pieces of {' and '.join(stored.scripts)}" if stored.scripts else ""
    say(f"Wrote {options.output} ({_megabytes(options.output)}){cut}.")


def _scripts(options: Options) -> set[str] | None:
    """Those that the flags name, or None for all."""
    from cmtb_plugin.catalogue.languages import ANY_LANGUAGE
    from cmtb_plugin.catalogue.scripts import named_scripts, scripts_in
    from cmtb_plugin.segmentation.reading import read_sentences

    names = {name.lower(): name for name in options.script}
    keeps_all = names.pop(_ALL_SCRIPTS, None)
    scripts = {code for name in names.values() for code in named_scripts(name)}
    if options.text:
        sentences = read_sentences(options.text, ANY_LANGUAGE, "tokenized")
        if not (found := scripts_in(word for sentence in sentences for word in sentence.words)):
            raise CmtbError(
                f"{options.text} has no letters.\nGive some text in the parser's language."
            )
        scripts.update(found)
    return None if keeps_all else scripts


def _megabytes(path: str | Path) -> str:
    return f"{os.path.getsize(path) / 1e6:.1f} MB"
