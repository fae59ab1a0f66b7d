"""The tutorial's `sh` blocks. Those marked `console` need the network."""

import json
import re
import shlex
import shutil
from pathlib import Path

from cmtb_plugin import read_trees
from cmtb_plugin.parser import stage
from cmtb_plugin.tuning.schedule import Schedule
from tests.corpus.interlinear.support import HERON
from tests.parser.command import allennlp, forked_module
from tests.support import ROOT, SAMPLE, TRANSLATIONS, TREEBANK, validate


def commands():
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    return list(map(shlex.split, script.splitlines()))


def bring_files():
    """The sample's Swedish stands in for Wolof, and its English for French."""
    for name, origin, part in (
        ("news.en", SAMPLE / "sv" / "bitext.en", slice(60)),
        ("news.wo", SAMPLE / "sv" / "bitext.sv", slice(60)),
        ("stories.fr", SAMPLE / "sv" / "bitext.en", slice(60, 90)),
        ("stories.wo", SAMPLE / "sv" / "bitext.sv", slice(60, 90)),
        ("text.txt", TRANSLATIONS, slice(50)),
    ):
        Path(name).write_text("".join(origin.read_text("utf-8").splitlines(True)[part]), "utf-8")
    Path("words.csv").write_text("English,Wolof\ncat,katt\nbook,bok\n")
    shutil.copy(HERON, ".")
    source = Path("data/ud/UD_English-Sample")
    source.mkdir(parents=True)
    shutil.copy(TREEBANK, source / "en_sample-ud-train.conllu")


def shrink(config, encoder):
    """A tiny encoder stands in for the real one."""
    base = f"cmtb.base(data='data', steps=1, layers=1, encoder={json.dumps(str(encoder))})"
    small = f"'data', base={base}, epochs=1, reader={{quick_models: []}})"
    config.write_text(config.read_text().replace("'data')", small))


def mark_as_checked(path):
    text = path.read_text("utf-8")
    path.write_text(text.replace("# sent_id", "# checked = yes\n# sent_id"), "utf-8")


def test_the_tutorial_runs(cmtb, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "run_module", forked_module)
    monkeypatch.setattr(Schedule, "steps", lambda self, words: 4)
    monkeypatch.delenv("CMTB_DATA")
    monkeypatch.delenv("CMTB_TREEBANKS", raising=False)
    monkeypatch.chdir(tmp_path)
    for program, *arguments in commands():
        if program == "cd":
            monkeypatch.chdir(*arguments)
            bring_files()
        elif program == "allennlp":
            shrink(Path(arguments[1]), encoder)
            finished = allennlp(*arguments)
            assert finished.returncode == 0, finished.stderr[-3000:]
        else:
            outcome = cmtb(*arguments)
            assert (program, outcome.status) == ("cmtb", 0), outcome.err
            if arguments[0] == "suggest":
                mark_as_checked(Path(arguments[-1]))
    first, second = ({x.text for x in read_trees(f"round{n}.conllu")} for n in (1, 2))
    assert len(first | second) == 40
    assert "Tuned on 40 trees" in cmtb("info", "wo.cmtb").out
    validate("final.conllu", "wo")
    assert "ERG" in Path("data/qaa/gloss-labels.tsv").read_text("utf-8")
    tree = read_trees("heron.conllu")[2]
    assert tree.comment("text_en") == "The heron saw a big fish."
    assert (tree.words[0], tree.misc_value(0, "MGloss")) == ("Tamuka", "heron-ERG")
    validate("heron.conllu", "ud")
