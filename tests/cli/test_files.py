"""What holds for the files and streams of every command."""

import os
import sys

import pytest

from cmtb_plugin.cli import scoring
from cmtb_plugin.cli.files import InputFile, allow_in_place, guarding_files
from cmtb_plugin.cli.main import build_parser
from cmtb_plugin.cli.options import CommandParser, add_command, add_output
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import text_output
from tests.support import CLEAN, CLEAN_SWEDISH, run

MINE = CLEAN.replace("2\tdet", "3\tdet")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    for name, content in {"trees": CLEAN, "mine": MINE, "text": CLEAN_SWEDISH}.items():
        write(name, content)
    write("sv", "")
    write("run/model.tar.gz", "")
    (tmp_path / "alias").symlink_to("text")
    return tmp_path


def shell(script, **environment):
    return run("sh", "-c", script, env=os.environ | environment)


@pytest.mark.parametrize(
    "command",
    [
        "align trees text -o text",
        "align trees text -o run/../alias",
        "align trees text -o text/",
        "align trees text -o missing/../text",
        "align trees text -o text --replace",
        "align trees text --save trees",
        "align trees sv --bitext sv text -o text",
        "align trees sv --load text -o text",
        "align trees text --save new -o ./new",
        "mix trees text --lang sv -o trees",
        "mix trees sv --lang sv --links text -o text",
        "translate trees --lang sv -o trees",
        "show trees -o trees",
        "score trees trees -o trees",
        "score-links sv sv --scope text -o text",
        "parse run text -o text",
        "parse run trees -o run/model.tar.gz",
    ],
)
def test_an_output_never_replaces_another_file_of_its_command(command, cmtb, folder):
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    status, _, err = cmtb(*command.split())
    assert status == 1 and ("would overwrite an input" in err or "are one file" in err)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    "command",
    [
        "parse run trees --keep -o trees",
        "mix trees text --lang sv -o mine --replace",
        "align trees text --lang sv -o sv",
        "align trees text --save /dev/null -o /dev/null",
        "report run -o run",
    ],
)
def test_what_loses_nothing_is_allowed(command):
    with guarding_files(options := build_parser().parse_args(command.split())):
        assert options.run


def update(*arguments, meanwhile=lambda: None):
    """A command that may write its input back, and keeps all of it with --keep."""
    parser = CommandParser()
    command = add_command(parser.add_subparsers(), "update", print)
    command.add_argument("input", type=InputFile)
    command.add_argument("--keep", action="store_true")
    add_output(command)
    allow_in_place(command, "input", lambda options: options.keep)
    options = parser.parse_args(["update", *arguments])
    with guarding_files(options), text_output(options.output) as file:
        meanwhile()
        file.write("result")


@pytest.mark.parametrize(
    ("name", "content", "output"),
    [
        ("mine", MINE, "mine"),
        ("mine", MINE, "mine/"),
        ("mine", MINE, "missing/../mine"),
        ("trees", CLEAN, "trees"),
        ("mine.conllu", "# to do\n", "mine.conllu"),
        ("mine.conllu", MINE.encode("utf-16"), "mine.conllu"),
        ("mine.conllu", MINE.replace("1\n", "é\n").encode("latin-1"), "mine.conllu"),
    ],
)
def test_conllu_is_replaced_only_with_the_flag(name, content, output, write):
    path = write(name, content)
    before = path.read_bytes()
    with pytest.raises(CmtbError, match="may hold your work"):
        update("trees", "-o", output)
    assert path.read_bytes() == before
    update("trees", "-o", output, "--replace")
    assert path.read_text() == "result"


def test_an_update_that_keeps_all_needs_no_flag_for_its_own_input(folder, write):
    with pytest.raises(CmtbError, match="may hold your work"):
        update("trees", "--keep", "-o", "mine")
    with pytest.raises(CmtbError, match="would overwrite an input"):
        update(str(write("notes.conllu", "# to do\n")), "--keep", "-o", "notes.conllu")
    update("trees", "--keep", "-o", "trees")
    assert (folder / "trees").read_text() == "result"


def test_a_protected_file_is_never_replaced(folder):
    (folder / "mine").chmod(0o444)
    with pytest.raises(CmtbError, match="write-protected"):
        update("trees", "-o", "mine", "--replace", meanwhile=pytest.fail)
    with pytest.raises(CmtbError, match="write-protected"), text_output("mine"):
        pass
    assert (folder / "mine").read_text() == MINE


@pytest.mark.parametrize("output", ["trees", "absent"])
def test_what_an_editor_saves_meanwhile_is_kept_and_so_is_the_result(output, folder, write):
    with pytest.raises(CmtbError, match=f"changed while.*\\n.*new-1-{output}"):
        update("trees", "--keep", "-o", output, meanwhile=lambda: write(output, "saved"))
    assert (folder / output).read_text() == "saved"
    assert (folder / f"new-1-{output}").read_text() == "result"


@pytest.mark.parametrize(
    "command", ["parse P --keep f", "parse --keep P f", "parse P f --keep", "parse --keep -- P f"]
)
def test_flags_may_stand_anywhere(command):
    options = build_parser().parse_args(command.split())
    assert (options.model, options.input, options.keep) == ("P", "f", True)


def test_a_redirected_input_is_guarded_too():
    assert "overwrite an input, standard input" in shell("cmtb show - -o trees < trees").stderr


def test_a_stream_is_written_to_and_not_replaced(folder):
    shell("echo earlier > log; cmtb score trees trees -o /dev/stdout >> log; echo later >> log")
    lines = (folder / "log").read_text().splitlines()
    assert (lines[0], lines[1].split(), lines[-1]) == ("earlier", ["UAS", "100.00"], "later")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_write_fails(unbuffered):
    finished = shell("ulimit -f 1; cmtb align --help > page", PYTHONUNBUFFERED=unbuffered)
    assert finished.returncode == 1
    assert finished.stderr == "error: cannot write standard output: File too large.\n"


@pytest.mark.parametrize(
    ("redirection", "cause"),
    [("> /dev/full", "No space left on device"), (">&-", "Bad file descriptor")],
)
def test_whatever_is_printed_is_checked(redirection, cause):
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    finished = shell(f"cmtb --version {redirection}")
    assert finished.returncode == 1
    assert finished.stderr == f"error: cannot write standard output: {cause}.\n"


def test_a_reader_that_leaves_early_gets_no_message():
    script = (
        "import os, sys; from cmtb_plugin.cli.main import main; read, write = os.pipe(); "
        "os.dup2(write, 1); os.close(read); sys.exit(main(['--help']))"
    )
    finished = run(sys.executable, "-c", script)
    assert (finished.returncode, finished.stderr) == (141, "")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "error: out of memory"),
        (RuntimeError("can't start new thread"), "error: out of memory"),
        (PermissionError(13, "Permission denied", "data"), "error: data: Permission denied."),
    ],
)
def test_what_the_system_refuses_is_a_message(error, message, cmtb, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(scoring, "write_scores", fail)
    status, _, err = cmtb("score", "trees", "trees")
    assert status == 1 and message in err


def test_every_argument_that_names_a_file_is_declared():
    def undeclared(parser):
        for action in parser._actions:
            if isinstance(action.choices, dict):
                yield from (x for command in action.choices.values() for x in undeclared(command))
            elif not action.option_strings or action.metavar in ("FILE", "TREES", "MODEL"):
                yield from [f"{parser.prog} {action.dest}"] * (action.type is None)

    # These write only into the data folder, which has a rule of its own.
    assert not [name for name in undeclared(build_parser()) if not name.startswith("cmtb data ")]
