"""uv is never run here: a stand-in notes each command."""

import subprocess
import sys

import pytest

from cmtb_plugin.installing import install


class Commands(list):
    fails = None

    def run(self, command, **options):
        self.append(command)
        failed = self.fails in command
        stderr = "Traceback\nModuleNotFoundError: No module named 'overrides'\n"
        return subprocess.CompletedProcess(command, int(failed), "", stderr if failed else "")


@pytest.fixture
def commands(monkeypatch, tmp_path):
    commands = Commands()
    monkeypatch.setattr(install, "subprocess", commands)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    return commands


@pytest.mark.parametrize("python", [(3, 10), (3, 11)])
def test_setup_repairs_an_environment_that_looks_ready(cmtb, commands, monkeypatch, python):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", python)
        install.set_up()
    uv, check = commands
    assert "allennlp==2.10.1" in uv and not any("torch" in part for part in uv[3:])
    assert ("overrides.txt" in uv) == (python >= (3, 11))
    assert "import allennlp" in check[-1]


@pytest.mark.parametrize(
    ("fails", "message"),
    [("uv", "uv could not install"), ("-c", "cannot be imported: ModuleNotFoundError")],
)
def test_setup_reports_success_only_if_allennlp_imports(cmtb, commands, fails, message):
    commands.fails = fails
    status, _, err = cmtb("setup")
    assert status == 1 and message in err and "ready" not in err


def test_a_prefix_that_cannot_be_written_gets_a_warning(cmtb, commands, write):
    write("nltk_data", "a file in the folder's place")
    status, _, err = cmtb("setup")
    assert status == 0 and "Cannot make" in err and "AllenNLP is ready" in err


def test_uv_knows_the_flags_for_the_cpu_build(cmtb, commands):
    assert cmtb("setup", "--cpu").status == 0
    assert {"--torch-backend=cpu", "--reinstall-package=torch"} <= set(commands[0])
    # uv checks the flags before --help, and then stops.
    assert subprocess.run([*commands[0], "--help"], capture_output=True).returncode == 0
