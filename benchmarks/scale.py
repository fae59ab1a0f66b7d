"""Time and peak memory of the commands, at the usual size and at ten times it.

python -m benchmarks.scale MODEL     on the treebank and translations of the model's language
python -m benchmarks.scale million   trains the HMM on a million pairs
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.common import corpus, print_table, timed
from cmtb_plugin import load_parser, write_conllu

_CHANGED_SHARE = 0.02
_PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
"""A child's peak starts at its parent's size, so a small process stands between."""


def perturbed(words: Sequence[str], copy: int, generator: random.Random) -> tuple[str, ...]:
    """Every further copy brings new words, as more text would."""
    return tuple(
        f"{word}{copy}" if copy and generator.random() < _CHANGED_SHARE else word for word in words
    )


def measure(folder: Path, *arguments: object) -> tuple[float, float]:
    """Seconds and gigabytes of a command, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        command = [Path(sys.executable).with_name("cmtb"), *arguments, f"--output={cache}/output"]
        kilobytes, seconds = timed(
            lambda: subprocess.check_output(
                [sys.executable, "-c", _PEAK_MEMORY, *map(str, command)],
                cwd=folder,
                env=os.environ | {"CMTB_CACHE": cache},
            )
        )
    return seconds, int(kilobytes) / 2**20


def ten_times(model: Path, folder: Path) -> None:
    language = load_parser(model).language
    pairs, generator = [pair for pair in corpus(language).pairs if pair.target], random.Random(0)
    sides = ["en.conllu", "target.txt", f"--lang={language}", "--tokenized"]
    commands = [["align", *sides, "--model=hmm"], ["vectors", *sides], ["mix", *sides]]
    commands.append(["parse", model, "target.txt", "--layout=tokenized", "--device=cpu"])
    columns = []
    for copies in (1, 10):
        copied = [(copy, pair) for copy in range(copies) for pair in pairs]
        trees = (replace(p.source_tree, words=perturbed(p.source, c, generator)) for c, p in copied)
        write_conllu(trees, folder / "en.conllu")
        lines = (" ".join(perturbed(pair.target, copy, generator)) + "\n" for copy, pair in copied)
        (folder / "target.txt").write_text("".join(lines), "utf-8")
        columns.append([measure(folder, *command) for command in commands])
    print_table(
        ["Command", "Seconds", "At 10 times", "Growth", "GB", "At 10 times"],
        [
            [c[0], a[0], b[0], b[0] / a[0], a[1], b[1]]
            for c, a, b in zip(commands, *columns, strict=True)
        ],
        digits=2,
    )


def million(folder: Path) -> None:
    pairs, generator = corpus("fr").bitext, random.Random(0)
    words = 0
    with (folder / "bitext").open("w", encoding="utf-8") as file:
        for index in range(1_000_000):
            copy, place = divmod(index, len(pairs))
            sides = [
                perturbed(side, copy, generator)
                for side in (pairs[place].source, pairs[place].target)
            ]
            print(*sides[0], "|||", *sides[1], file=file)
            words += len(sides[0])
    (folder / "pair").write_text("the house ||| la maison\n")
    found = measure(folder, "align", "pair", "--bitext", "bitext", "--tokenized")
    print_table(["English words in a million pairs", "Seconds", "GB"], [[words, *found]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        if sys.argv[1] == "million":
            million(Path(work))
        else:
            ten_times(Path(sys.argv[1]).resolve(), Path(work))
