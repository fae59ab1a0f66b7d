import builtins
import gc
import os
import sys

import pytest

from cmtb_plugin import startup
from cmtb_plugin.installing.install import add_startup_hook
from tests.support import ROOT, run

IMPORTER = """
import typing
import heavy.part as part
from heavy.part import Tree, size

def first(trees: typing.List[Tree], other: typing.Optional[part.Tree] = None):
    return size(part.Tree()), isinstance(Tree(), Tree), isinstance(trees, (Tree, str)), part.LIMIT
"""


def test_a_deferred_library_loads_when_it_is_used_and_then_works(write, tmp_path, monkeypatch):
    write("heavy/part.py", "LIMIT = 3\nclass Tree: pass\ndef size(tree): return 7\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(startup, "_DEFERRED", {"heavy"})
    before, module = (builtins.__import__, gc.get_threshold()), {"__name__": "allennlp.own"}
    with startup.importing_quickly():
        exec(IMPORTER, module)
    assert "heavy" not in sys.modules and (builtins.__import__, gc.get_threshold()) == before
    assert module["first"]([]) == (7, True, False, 3)


@pytest.mark.parametrize(
    ("command", "policy"),
    [("allennlp.py train", "PASSIVE"), ("-m allennlp train", "PASSIVE"), ("mine.py allennlp", "")],
)
def test_python_prepares_the_allennlp_command_and_no_other(command, policy, write, tmp_path):
    for name in ("allennlp.py", "mine.py"):
        write(name, "import os; print(os.environ.get('OMP_WAIT_POLICY', ''))")
    add_startup_hook(tmp_path)
    write("sitecustomize.py", f"import site; site.addsitedir({str(tmp_path)!r})")
    environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    finished = run(sys.executable, *command.split(), cwd=tmp_path, env=environment)
    assert (finished.stdout.strip(), finished.stderr) == (policy, "")
