import functools
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from configparser import ConfigParser
from contextlib import contextmanager
from importlib import metadata

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.export import wheel
from tests.support import DEV, FORMATS, ROOT, TREEBANK, run, syntax, validate

ARCHIVE, SMALL = FORMATS / "model-1.tar.gz", FORMATS / "parser-1.cmtb"
HEAVY = "allennlp allennlp_models numba onnx scipy sklearn torch transformers"
TEXT = "The old dog sleeps in the kitchen. We are in the garden.\n"


@functools.cache
def beyond_a_wheel():
    """The installed modules that pip would not bring with a wheel."""
    brought, waiting = {"cmtb-plugin"}, list(wheel.LIGHT_REQUIREMENTS)
    for need in map(Requirement, waiting):
        name = canonicalize_name(need.name)
        if name not in brought and (not need.marker or need.marker.evaluate({"extra": ""})):
            brought.add(name)
            waiting += metadata.requires(name) or []
    modules = metadata.packages_distributions().items()
    return [name for name, own in modules if brought.isdisjoint(map(canonicalize_name, own))]


def light_python(code, *arguments, absent=None):
    """The command that runs `code` as if only a wheel's requirements were installed."""
    absent = set(absent or beyond_a_wheel()) - sys.stdlib_module_names
    start = "import sys; sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))"
    return [sys.executable, "-c", f"{start}\n{code}", " ".join(absent), *map(str, arguments)]


def succeed(command, **options):
    finished = run(*command, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@contextmanager
def served(model):
    code = "from cmtb_plugin.cli.main import main; main()"
    command = light_python(code, "serve", model, "--port", 0)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT) as server:
        try:
            line = server.stderr.readline()
            assert line.startswith("Serving"), line + server.stderr.read()
            yield line.partition(" at ")[2].split()[0]
        finally:
            server.kill()


def test_an_exported_file_gives_the_trees_of_its_archive(cmtb, tmp_path):
    file = tmp_path / "sv.cmtb"
    outcome = cmtb("export", ARCHIVE, "-o", file)
    assert outcome.status == 0 and outcome.err.startswith(f"Wrote {file} (0.")
    for name, model in (("before", ARCHIVE), ("after", file)):
        assert cmtb("parse", model, DEV, "-o", tmp_path / name).status == 0
    pairs = zip(syntax(tmp_path / "before"), syntax(tmp_path / "after"), strict=True)
    # A CPU with bfloat16 rounds the archive's scores, and may break a tie the other way.
    assert sum(before != after for before, after in pairs) <= 2


def test_a_student_is_taught_once_and_compared_with_its_teacher(cmtb, cache, monkeypatch, tmp_path):
    from cmtb_plugin.parser import students

    def trained_briefly(config):
        config["data_loader"]["batches_per_epoch"] = 25
        config["data_loader"]["batch_sampler"]["max_tokens"] = 200
        config["trainer"] |= {"num_epochs": 2, "learning_rate_scheduler": None}
        return trained_archive(config)

    trained_archive, file = students.trained_archive, tmp_path / "small.cmtb"
    monkeypatch.setattr(students, "trained_archive", trained_briefly)
    first = cmtb("export", ARCHIVE, "--small", "-o", file)
    assert first.status == 0, first.err
    monkeypatch.setattr("cmtb_plugin.parser.stage.run_module", None)
    agreement = cmtb("export", ARCHIVE, "--small", "-o", file).err.splitlines()[-2]
    assert agreement in first.err and load_parser(file).model.card.report["method"][-1] == agreement
    arcs, tags = map(int, re.findall(r"(\d+)%", agreement))
    assert 50 < arcs <= 100 and tags > 70 and file.stat().st_size < 10e6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([ARCHIVE], "needs a file"),
        ([ARCHIVE, "-o", "-"], "needs a file"),
        ([SMALL, "-o", "a.cmtb"], "is exported already"),
        ([ARCHIVE, "-o", "a.cmtb", "--script", "Elvish"], "unknown script 'Elvish'"),
        ([ARCHIVE, "-o", "a.cmtb", "--lang", "fr"], "unknown language for this model 'fr'"),
        ([ARCHIVE, "-o", "a.cmtb", "--text", os.devnull], "has no letters"),
        ([ARCHIVE, "-o", "қазақ.cmtb", "--wheel", "."], "a wheel cannot be named"),
        ([SMALL, "--small", "--wheel", "."], "is exported already"),
        ([ARCHIVE, "-o", "a.cmtb", "--small", "--data", "none"], "Name the model's data folder"),
        ([ARCHIVE, "-o", "a.cmtb", "--small", "--script", "Latin"], "has no pieces"),
        ([ARCHIVE, "-o", "a.cmtb", "--data", "."], "Give both"),
        (["nowhere", "-o", "a.cmtb"], "nowhere is missing"),
    ],
)
def test_a_wrong_export_writes_nothing(arguments, message, cmtb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cmtb("export", *arguments)
    assert outcome.status == 1 and message in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", ["small", "large"])
def test_every_command_takes_the_file_without_a_heavy_package(size, large_file, write, tmp_path):
    model, text = SMALL if size == "small" else large_file, write("text.txt", TEXT)
    flags = ["--lang", "en", "--device", "cpu", "--probabilities"]
    commands = {
        "raw": ["parse", model, text, "--layout", "wrapped", *flags],
        "kept": ["parse", model, TREEBANK, "--keep", "--retag"],
        "suggested": ["suggest", model, text, "-n", 1],
        "reviewed": ["review", model, DEV, "--json"],
        "split": ["tokenize", text, "--model", model],
        "described": ["info", model],
        "drawn": ["show", DEV, "--limit", 1],
        "scored": ["score", DEV, DEV],
    }
    listed = [list(map(str, [*c, "-o", tmp_path / name])) for name, c in commands.items()]
    code = f"from cmtb_plugin.cli.main import main\nsys.exit(any(map(main, {listed})))"
    succeed(light_python(code), cwd=ROOT)
    raw = read_trees(tmp_path / "raw")
    assert [len(tree) for tree in raw] == [8, 6] and "ArcProb=" in raw[0].misc[0]
    validate(tmp_path / "raw", "en")
    assert [x[2:] for x in syntax(tmp_path / "kept")] == [x[2:] for x in syntax(TREEBANK)]
    assert len(read_trees(tmp_path / "suggested")) == 1
    assert json.loads((tmp_path / "reviewed").read_text("utf-8"))[0]["file"] == str(DEV)
    assert (tmp_path / "split").read_text().count("# text") == 2


def test_the_server_takes_the_file_without_a_heavy_package(large_file):
    steps = {"tokenizer": "", "tagger": "", "parser": ""}
    with served(large_file) as address, httpx.Client(base_url=address, trust_env=False) as client:
        answer = client.post("/process", data={"data": TEXT, **steps}, timeout=60).json()
    assert answer["model"] == "en-large" and answer["result"].count("\troot\t") == 2


def test_spacy_takes_the_file_without_pytorch(large_file):
    code = f"""
import spacy
import cmtb_plugin.serving.spacy_component
nlp = spacy.blank("en")
nlp.add_pipe("cmtb_parser", config={{"model": sys.argv[1]}})
print([0 if token.head == token else token.head.i + 1 for token in nlp({TEXT[:34]!r})])"""
    found = succeed(light_python(code, large_file, absent=HEAVY.split()), cwd=ROOT)
    assert json.loads(found) == list(load_parser(large_file).parse(TEXT)[0].heads)


def test_loading_the_file_imports_nothing_heavy_that_is_installed(large_file):
    code = "import sys, cmtb_plugin; cmtb_plugin.load_parser(sys.argv[1]).parse('Hi.')"
    modules = succeed([sys.executable, "-c", f"{code}; print(*sys.modules)", large_file], cwd=ROOT)
    assert not set(modules.split()) & set(HEAVY.split())


def test_a_wheel_parses_with_its_own_code(cmtb, write, tmp_path):
    model = shutil.copy(SMALL, tmp_path / "Sv 2.cmtb")
    assert cmtb("export", model, "--wheel", tmp_path / "dist").status == 0
    (written,) = (tmp_path / "dist").glob("cmtb_sv_2-*-py3-none-any.whl")
    with zipfile.ZipFile(written) as files:
        files.extractall(tmp_path / "site")
    (package,) = metadata.distributions(path=[str(tmp_path / "site")])
    assert [(x.name, x.value) for x in package.entry_points] == [("cmtb-sv-2", "cmtb_sv_2:main")]
    assert package.metadata["Requires-Python"] == ">=3.10"
    assert package.read_text("licenses/LICENSE") == (ROOT / "LICENSE").read_text()
    assert "Swedish" in package.read_text("licenses/NOTICE")
    code = """
import cmtb_sv_2
status = cmtb_sv_2.main()
assert "cmtb_sv_2" in sys.modules["cmtb_plugin"].__file__
assert cmtb_sv_2.load().language == "sv"
sys.exit(status)"""
    parsed = succeed(light_python(code, "parse", write("text", "Vi läser.")), cwd=tmp_path / "site")
    assert "läser\t_\tVERB" in parsed
    refused = run(*light_python(code, "align"), cwd=tmp_path / "site")
    assert refused.returncode == 1 and "cmtb-sv-2 has no command 'align'" in refused.stderr


def test_a_later_wheel_replaces_the_earlier_and_holds_no_base(write, tmp_path, monkeypatch):
    for name in ("graph.py", "base/weights.bin"):
        write(f"cmtb_plugin/pretrained/{name}", "")
    monkeypatch.setattr(wheel, "_PACKAGE", tmp_path / "cmtb_plugin")
    earlier, other = (
        write(f"dist/cmtb_parser_{x}-py3-none-any.whl", "") for x in ("1-0.1.0+m9", "1_b-1")
    )
    later = wheel.write_wheel(SMALL, tmp_path / "dist")
    assert set(later.parent.iterdir()) == {later, other}
    assert parse_wheel_filename(later.name)[1] > parse_wheel_filename(earlier.name)[1]
    with zipfile.ZipFile(later) as files:
        assert [x.rpartition("/")[2] for x in files.namelist() if "/code/" in x] == ["graph.py"]


def test_a_wheel_asks_for_the_versions_that_cmtb_does():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    whole = map(Requirement, setup["options"]["install_requires"].strip().splitlines())
    versions = {need.name: need.specifier for need in whole}
    # That which PyTorch's side is held to has no wheels for the latest Pythons.
    del versions["tokenizers"]
    for need in map(Requirement, wheel.LIGHT_REQUIREMENTS):
        assert need.specifier == versions.get(need.name, need.specifier)
