import select
import subprocess
import sys

import pytest

from tests.support import ROOT

PROGRAM = """
import multiprocessing, os, subprocess, sys, time
from cmtb_plugin.storage.processes import end_with_parent

def child(parent=None):
    end_with_parent(parent)
    time.sleep(0.1)
    print("working", flush=True)
    time.sleep(60)

if __name__ == "__main__":
    if sys.argv[1].isdigit():
        child(int(sys.argv[1]))
    elif sys.argv[1] == "subprocess":
        subprocess.run([sys.executable, __file__, str(os.getpid())])
    else:
        multiprocessing.get_context(sys.argv[1]).Process(target=child).start()
"""


def assert_no_child_outlives(*arguments):
    """The children share the program's output, which ends when the last of them does."""
    with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        assert select.select([parent.stdout], [], [], 20)[0] and parent.stdout.read() == b""


@pytest.mark.parametrize("way", ["spawn", "fork", "forkserver", "subprocess"])
def test_a_child_ends_when_its_parent_is_killed(write, way):
    assert_no_child_outlives(write("parent.py", PROGRAM), way)
