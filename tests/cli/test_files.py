"""What holds for the files and streams of every command."""

import argparse
import os
import sys

import pytest

from cmtb_plugin.cli import scoring
from cmtb_plugin.cli.clashes import refuse_clashes
from cmtb_plugin.cli.main import build_parser
from cmtb_plugin.cli.options import add_command, add_output
from cmtb_plugin.errors import CmtbError
from tests.support import CLEAN, CLEAN_SWEDISH, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    for name, content in {"trees": CLEAN, "text": CLEAN_SWEDISH, "run/model.tar.gz": ""}.items():
        write(name, content)
    write("sv", "")
    (tmp_path / "alias").symlink_to("text")
    return tmp_path


def shell(script, **environment):
    return run("sh", "-c", script, env=os.environ | environment)


@pytest.mark.parametrize(
    "command",
    [
        "align trees text -o text",
        "align trees text -o run/../alias",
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
        "parse run trees -o trees",
        "align trees text --lang sv -o sv",
        "align trees text --save /dev/null -o /dev/null",
        "report run -o run",
    ],
)
def test_what_loses_nothing_is_allowed(command):
    assert refuse_clashes(build_parser().parse_args(command.split())) is None


def test_a_new_command_is_guarded_without_declaring_anything():
    parser = argparse.ArgumentParser()
    command = add_command(parser.add_subparsers(), "new", print)
    command.add_argument("--against")
    add_output(command)
    with pytest.raises(CmtbError, match="--output text would overwrite an input, --against alias"):
        refuse_clashes(parser.parse_args(["new", "--against", "alias", "-o", "text"]))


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
    assert status == 1 and err.startswith(message)
