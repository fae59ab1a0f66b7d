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

    init = "from cmtb_plugin.cli.main import main; main(['init', 'new', '--lang', 'de'])"
    where = "from cmtb_plugin.corpus.starter import SAMPLE; print(SAMPLE)"
    finished = subprocess.run(
        [sys.executable, "-c", f"{init}; {where}"], cwd=site, capture_output=True, text=True
    )

    assert finished.stdout.startswith(str(site.resolve())), finished.stderr
    assert contents(site / "new" / "sample") == contents(SAMPLE)
    assert contents(site / "new" / "experiments").keys() > contents(ROOT / "experiments").keys()


@pytest.mark.parametrize("lost", ["SAMPLE", "LIBRARY"])
def test_an_install_without_its_files_is_an_error(cmtb, tmp_path, monkeypatch, lost):
    monkeypatch.setattr(starter, lost, tmp_path / "gone" / "file")
    status, _, err = cmtb("init", tmp_path / "new")
    assert status == 1 and "Install cmtb again" in err and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("flags", "commands"),
    [
        (["--lang=pt"], ["auto_pt", "translate", "en_to_pt"]),
        (["--lang=wo", "--source-lang=fr"], ["auto_wo", "translate", "fr_to_wo"]),
        (["--lang=br", "--translator=apertium"], ["auto_br", "en_to_br"]),
        (["--lang=br"], ["auto_br"]),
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


def test_own_and_shipped_configs_of_one_name_lose_no_work(cmtb, tmp_path, write, monkeypatch):
    write("shipped/auto_wo.jsonnet", "cmtb.auto(language='wo')")
    monkeypatch.setattr(starter, "LIBRARY", write("shipped/cmtb.libsonnet", "{}"))
    config = tmp_path / "new" / "experiments" / "auto_wo.jsonnet"

    def init(*flags):
        return cmtb("init", tmp_path / "new", *flags).status

    assert init() == 0 and config.read_text() == "cmtb.auto(language='wo')"
    for flags in (["--lang=wo"], ["--lang=wo"], ["--lang=de"], []):
        assert init(*flags) == 0
        assert config.read_text().endswith("cmtb.auto(language='wo', data='data')\n")
    config.write_text("edited")
    assert (init("--lang=de"), init("--lang=wo"), config.read_text()) == (0, 1, "edited")


def test_init_loads_no_tokenizer(tmp_path):
    program = (
        "import sys; from cmtb_plugin.cli.main import main; "
        "sys.exit(main(['init', sys.argv[1], '--lang=sv']) or 'spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, tmp_path], cwd=ROOT).returncode == 0
