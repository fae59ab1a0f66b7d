"""The tutorial's `sh` blocks. Those marked `console` need the network."""

import json
import re
import shlex
import shutil
from pathlib import Path

from cmtb_plugin import read_trees
from cmtb_plugin.parser import stage
from tests.parser.command import allennlp, forked_module
from tests.support import ROOT, SAMPLE, TRANSLATIONS, TREEBANK, validate


def commands():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    return list(map(shlex.split, script.splitlines()))


def bring_files(encoder):
    """The sample's Swedish stands in for Wolof, its English for French, and a tiny encoder for
    the real one."""
    for name, origin, part in (
        ("news.en", SAMPLE / "sv" / "bitext.en", slice(60)),
        ("news.wo", SAMPLE / "sv" / "bitext.sv", slice(60)),
        ("stories.fr", SAMPLE / "sv" / "bitext.en", slice(60, 90)),
        ("stories.wo", SAMPLE / "sv" / "bitext.sv", slice(60, 90)),
        ("text.txt", TRANSLATIONS, slice(50)),
    ):
        Path(name).write_text("".join(origin.read_text("utf-8").splitlines(True)[part]), "utf-8")
    Path("words.tsv").write_text("cat\tkatt\nbook\tbok\n")
    source = Path("data/ud/UD_English-Sample")
    source.mkdir(parents=True)
    shutil.copy(TREEBANK, source / "en_sample-ud-train.conllu")
    config = Path("experiments/auto_wo.jsonnet")
    base = f"cmtb.base(data='data', steps=5, layers=1, encoder={json.dumps(str(encoder))})"
    config.write_text(config.read_text().replace("'data')", f"'data', base={base}, epochs=1)"))


def test_the_tutorial_runs(cmtb, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "run_module", forked_module)
    monkeypatch.delenv("CMTB_DATA")
    monkeypatch.delenv("CMTB_TREEBANKS", raising=False)
    monkeypatch.chdir(tmp_path)
    for program, *arguments in commands():
        if program == "cd":
            monkeypatch.chdir(*arguments)
            bring_files(encoder)
        elif program == "allennlp":
            finished = allennlp(*arguments)
            assert finished.returncode == 0, finished.stderr[-3000:]
        else:
            outcome = cmtb(*arguments)
            assert (program, outcome.status) == ("cmtb", 0), outcome.err
    first, second = ({x.text for x in read_trees(f"round{n}.conllu")} for n in (1, 2))
    assert len(first | second) == 40
    assert "Tuned on 40 trees" in cmtb("info", "wo.cmtb").out
    validate("parsed.conllu", "wo")
