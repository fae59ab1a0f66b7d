"""`cmtb export`."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cmtb_plugin.cli.devices import add_device
from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.errors import CmtbError

if TYPE_CHECKING:
    from cmtb_plugin.corpus.sentence import Tree
    from cmtb_plugin.export.model_file import ModelFile

_ALL_SCRIPTS = "all"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "export", export)
    parser.add_argument("model", type=InputFile, help="a model.tar.gz, or the folder of its run")
    add_output(parser, help="such as wo.cmtb")
    parser.add_argument(
        "--small",
        action="store_true",
        help="teach a small, fast network to parse as the model does, and export that",
    )
    parser.add_argument(
        "--data",
        metavar="FOLDER",
        help="whose text --small learns from; default: CMTB_DATA, else data",
    )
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
    add_device(parser)


def export(options: Options) -> None:
    """Write a model as one small file that parses without PyTorch."""
    from cmtb_plugin.export import wheel
    from cmtb_plugin.loading import is_exported

    if is_exported(options.model):
        others = options.output, options.lang, options.script, options.text, options.small
        if not options.wheel or any(others):
            raise CmtbError(
                f"{options.model} is exported already.\n"
                "Give the run's model.tar.gz, or give --wheel alone to make a wheel of this file."
            )
    elif options.output in (None, "-"):
        raise CmtbError("the exported model needs a file.\nName it with -o, as in -o wo.cmtb.")
    if options.small and (options.script or options.text):
        raise CmtbError("a small network has no pieces to keep.\nLeave out --script and --text.")
    if options.data and not options.small:
        raise CmtbError("--data is the text for --small.\nGive both, or neither.")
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

    language = options.lang and check_language(options.lang)
    if options.small:
        stored = _student(options, language)
    else:
        stored = _exported(options.model, language, _scripts(options))
    stored.save(options.output)
    cut = f", with the pieces of {' and '.join(stored.scripts)}" if stored.scripts else ""
    say(f"Wrote {options.output} ({_megabytes(options.output)}){cut}.")


def _exported(run: str | Path, language: str | None, scripts: set[str] | None) -> "ModelFile":
    from cmtb_plugin.loading import load_parser

    model = load_parser(run, device="cpu").model
    # Only now, since loading says what to do where PyTorch is missing.
    from cmtb_plugin.export.exporting import export_model

    return export_model(model, language, scripts)


def _student(options: Options, language: str | None) -> "ModelFile":
    data = Path(options.data or os.environ.get("CMTB_DATA") or "data")
    if not data.is_dir():
        raise CmtbError(
            f"--small learns from the text in a data folder, and {data} is none.\n"
            "Name the model's data folder with --data."
        )
    language, held_back = _teachers_trees(options.model, language, data)
    from cmtb_plugin.parser.students import student_archive

    stored = _exported(student_archive(options.model, language, data), None, None)
    say(agreement := _agreement(stored, held_back))
    report = stored.card.report | {"method": [*stored.card.report["method"], agreement]}
    return replace(stored, card=replace(stored.card, report=report))


def _teachers_trees(run: str, language: str | None, data: Path) -> "tuple[str, list[Tree]]":
    """Its language, and its parses of the text that its student will not learn from."""
    from cmtb_plugin.catalogue.languages import ANY_LANGUAGE
    from cmtb_plugin.corpus.sentence import Sentence
    from cmtb_plugin.loading import load_parser

    teacher = load_parser(run, language)
    from cmtb_plugin.voting.student import student_text

    if teacher.language == ANY_LANGUAGE and not language:
        raise CmtbError(f"{run} is for many languages.\nName its student's with --lang.")
    _, held_back = student_text(data, teacher.language, teacher.segmenter)
    return teacher.language, teacher.parse_sentences(map(Sentence.from_words, held_back))


def _agreement(student: "ModelFile", teachers: "list[Tree]") -> str:
    from cmtb_plugin.corpus.sentence import Sentence
    from cmtb_plugin.evaluation.parse_scores import score_trees
    from cmtb_plugin.loading import load_parser

    if not teachers:
        return "There is too little text to hold any back and compare the student with its teacher."
    with tempfile.TemporaryDirectory() as folder:
        student.save(file := Path(folder, "student.cmtb"))
        parser = load_parser(file, device="cpu")
    own = parser.parse_sentences(Sentence.from_words(tree.words) for tree in teachers)
    same = score_trees(teachers, own, punctuation=True)
    return (
        f"On {sum(map(len, teachers)):,} words that it has not learnt from, the student gives "
        f"{same.las:.0f}% its teacher's head and label, and {same.upos:.0f}% its teacher's tag."
    )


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
