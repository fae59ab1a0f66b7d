"""uv is never run here: a stand-in notes each command."""

import configparser
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from cmtb_plugin.export.wheel import LIGHT_REQUIREMENTS
from cmtb_plugin.installing import install
from tests.support import ROOT


class Commands(list):
    fails, gpus = None, ""

    def run(self, command, **options):
        if command[0] == "nvidia-smi":
            return subprocess.CompletedProcess(command, 0, self.gpus, "")
        self.append(command)
        failed = self.fails in command
        stderr = "Traceback\nModuleNotFoundError: No module named 'overrides'\n"
        return subprocess.CompletedProcess(command, int(failed), "", stderr if failed else "")


@pytest.fixture
def commands(monkeypatch, tmp_path):
    commands = Commands()
    monkeypatch.setattr(install, "subprocess", commands)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(install.sysconfig, "get_path", lambda name: tmp_path)
    monkeypatch.setattr(install.platform, "system", lambda: "Linux")
    monkeypatch.setattr(install, "_installed_build", lambda: None)
    return commands


@pytest.mark.parametrize(
    ("flags", "gpus", "installed", "expected"),
    [
        ([], "", None, ["--torch-backend=cpu"]),
        ([], "6.1, 580.65.06", None, ["--torch-backend=cpu"]),
        ([], "8.6, 535.104.05", None, ["--torch-backend=cpu"]),
        ([], "NVIDIA-SMI has failed", None, ["--torch-backend=cpu"]),
        ([], "6.1, 580.65.06\n8.6, 580.65.06", None, []),
        ([], "", "gpu", []),
        (["--gpu"], "", None, []),
        (["--gpu"], "", "cpu", ["--reinstall-package=torch"]),
        (["--cpu"], "", "gpu", ["--torch-backend=cpu", "--reinstall-package=torch"]),
    ],
)
def test_the_build_of_pytorch_fits(flags, gpus, installed, expected, cmtb, commands, monkeypatch):
    commands.gpus = gpus
    monkeypatch.setattr(install, "_installed_build", lambda: installed)
    assert cmtb("setup", *flags).status == 0
    uv, check = commands
    assert [part for part in uv[3:] if part.endswith(("=cpu", "=torch"))] == expected
    assert {"allennlp==2.10.1", "overrides.txt"} <= set(uv) and "import allennlp" in check[-1]
    # uv checks the flags before --help, and then stops.
    assert subprocess.run([*uv, "--help"], capture_output=True).returncode == 0


def test_without_pytorch_s_index_the_other_build_serves_unless_one_was_named(cmtb, commands):
    commands.fails = "--torch-backend=cpu"
    assert cmtb("setup").status == 0
    assert [commands.fails in command for command in commands] == [True, False, False]
    status, _, err = cmtb("setup", "--cpu")
    assert status == 1 and "PyTorch's own index" in err


@pytest.mark.parametrize(
    ("release", "machine", "status"),
    [("13.6", "arm64", 1), ("15.1", "x86_64", 1), ("14.0", "arm64", 0)],
)
def test_a_mac_without_pytorch_is_told_so(release, machine, status, cmtb, commands, monkeypatch):
    monkeypatch.setattr(install.platform, "mac_ver", lambda: (release, (), machine))
    outcome = cmtb("setup")
    assert (outcome.status, "Apple silicon" in outcome.err, not commands) == (status,) * 3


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


def test_an_exported_model_needs_nothing_that_only_setup_installs():
    def names(lines):
        return {Requirement(line).name for line in lines if line}

    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    assert names(LIGHT_REQUIREMENTS) <= names(setup["options"]["install_requires"].splitlines())
