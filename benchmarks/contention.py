"""How much longer `allennlp train` takes beside a program that keeps one core busy.

python -m benchmarks.contention [CONFIG]. Run it on an idle machine, with no limit on threads set.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.common import print_table, timed
from cmtb_plugin.corpus.starter import LIBRARY

_WAITING = {"cmtb's": {}, "OpenMP's default": {"GOMP_SPINCOUNT": "300000"}}


def train(config: str, variables: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as run:
        command = [sys.executable, "-m", "allennlp", "train", config, "-s", run]
        command += ["--include-package", "cmtb_plugin.parser.plugin"]
        options = {"env": os.environ | variables, "capture_output": True, "check": True}
        return timed(lambda: subprocess.run(command, **options))[1]


@contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default=str(LIBRARY.with_name("mix_sv.jsonnet")))
    parser.add_argument("--compare", action="store_true", help="also let threads spin by default")
    options = parser.parse_args()
    train(options.config, {})  # It fills the cache, so that all the timed runs do the same work.
    rows = []
    for name, variables in list(_WAITING.items())[: 1 + options.compare]:
        idle = train(options.config, variables)
        with busy_core():
            beside = train(options.config, variables)
        rows.append((name, idle, beside, beside / idle))
    print_table(("Waiting", "Idle, s", "Beside a busy process, s", "Ratio"), rows)


if __name__ == "__main__":
    main()
