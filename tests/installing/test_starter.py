import shutil
import subprocess
import sys
import zipfile

import pytest

from cmtb_plugin.installing import starter
from tests.support import ROOT, SAMPLE


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_a_package_built_from_plain_files_holds_the_configs_and_the_sample(tmp_path):
    """As from a zip, which has no links."""
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("cmtb_plugin", "experiments", "fixtures/sample"):
        assert not any(path.is_symlink() for path in (ROOT / name).rglob("*"))
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    shutil.rmtree(source)

    init = "from cmtb_plugin.cli.main import main; main(['init', 'new'])"
    where = "from cmtb_plugin.corpus.starter import SAMPLE; print(SAMPLE)"
    finished = subprocess.run(
        [sys.executable, "-c", f"{init}; {where}"], cwd=site, capture_output=True, text=True
    )

    assert finished.stdout.startswith(str(site.resolve())), finished.stderr
    assert contents(site / "new" / "sample") == contents(SAMPLE)
    built = contents(site / "cmtb_plugin")
    assert contents(site / "cmtb_plugin/starter/experiments") == contents(ROOT / "experiments")
    own = {name for name in contents(ROOT / "cmtb_plugin") if "__pycache__" not in name.parts}
    assert own <= built.keys()


@pytest.mark.parametrize("lost", ["SAMPLE", "LIBRARY"])
def test_an_install_without_its_files_is_an_error(cmtb, tmp_path, monkeypatch, lost):
    monkeypatch.setattr(starter, lost, tmp_path / "gone" / "file")
    status, _, err = cmtb("init", tmp_path / "new")
    assert status == 1 and "Install cmtb again" in err and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("flags", "commands"),
    [
        (["--lang=pt"], ["auto_pt"]),
        (["--lang=pt", "--source-lang=en"], ["auto_pt", "translate", "en_to_pt"]),
        (["--lang=wo", "--source-lang=fr"], ["auto_wo", "translate", "fr_to_wo"]),
        (["--lang=br", "--translator=apertium"], ["auto_br", "en_to_br"]),
        (["--lang=br", "--source-lang=en"], ["auto_br", "en_to_br"]),
        (["--lang=xx"], ["auto_xx"]),
        ([], ["mix_sv"]),
    ],
)
def test_the_next_steps_lead_with_auto_and_need_no_missing_translator(
    cmtb, tmp_path, flags, commands
):
    status, _, err = cmtb("init", tmp_path, *flags)
    steps = [line.split() for line in err.splitlines() if "train " in line or "translate " in line]
    assert status == 0 and len(steps) == len(commands)
    for step, name in zip(steps, commands, strict=True):
        if name != "translate":
            assert step[2] == f"experiments/{name}.jsonnet" and (tmp_path / step[2]).is_file()


def test_a_language_gets_two_files_and_an_edit_is_never_lost(cmtb, tmp_path):
    config = tmp_path / "experiments" / "auto_wo.jsonnet"

    def init(*flags):
        return cmtb("init", tmp_path, *flags).status

    assert (init("--lang=wo"), init("--lang=wo")) == (0, 0)
    assert {file.name for file in contents(tmp_path)} == {".allennlp_plugins", config.name}
    config.write_text("edited")
    assert (init("--lang=de"), init(), init("--lang=wo"), config.read_text()) == (0, 0, 1, "edited")


def test_init_loads_no_tokenizer(tmp_path):
    program = (
        "import sys; from cmtb_plugin.cli.main import main; "
        "sys.exit(main(['init', sys.argv[1], '--lang=sv']) or 'spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path], cwd=ROOT).returncode == 0
