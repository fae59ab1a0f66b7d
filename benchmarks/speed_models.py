"""The models and texts that the speed tables share. Each is made when it is first asked for."""

import functools
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch

from benchmarks.common import data_file, folder
from cmtb_plugin import Parser, Tree, load_parser, read_conllu, read_trees, write_conllu
from cmtb_plugin.export.exporting import export_model
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.parser.runs import write_archive

RELEASE = "46ec7d1"
ROOT = Path(__file__).parent.parent
PRECISIONS = ["float32", *["bfloat16"] * torch.cpu._is_avx512_bf16_supported()]
"""Without instructions for it, bfloat16 is slower than float32 for every parser."""

_STEP_WORDS, _STEPS = 300, 4


def batches_of(trees: list[Tree], words: int, count: int | None = None) -> list[list[Tree]]:
    """Of like length. With `count`, only so many, spread evenly from the short to the long."""
    batches: list[list[Tree]] = [[]]
    for tree in sorted(trees, key=len):
        if batches[-1] and (len(batches[-1]) + 1) * len(tree) > words:
            batches.append([])
        batches[-1].append(tree)
    if count is None:
        return batches
    return [batches[len(batches) * (2 * n + 1) // (2 * count)] for n in range(count)]


class Models:
    """Speed hardly depends on training, so a model that is not given gets only a few steps."""

    def __init__(self, work: Path, large: Path | None, small: Path | None) -> None:
        self.work, self._given = work, {"large": large, "small": small}
        self._loaded: dict[str, Any] = {}

    @functools.cached_property
    def english(self) -> list[Tree]:
        trees = itertools.islice(read_conllu(folder("sv").treebank()), 1_000)
        return [tree.as_tree() for tree in trees]

    @functools.cached_property
    def swedish(self) -> list[Tree]:
        return read_trees(data_file("sv", "test.conllu"))

    def archive(self, size: str) -> Path:
        if given := self._given[size]:
            return given
        if size == "small":
            return self.ran("small", RELEASE, "float32") / "run" / "model.tar.gz"
        run = self.ran("step", "today", "float32")
        self._given[size] = write_archive(run, run / "model.tar.gz")
        return self.archive(size)

    def in_pytorch(self, size: str, precision: str = "float32", language: str = "sv") -> Parser:
        if size not in self._loaded:
            self._loaded[size] = load_parser(self.archive(size), device="cpu").model
        self._loaded[size]._precision = Precision(precision)
        return Parser(self._loaded[size], language)

    def exported(self, size: str, language: str = "sv") -> Path:
        path = self.work / f"{size}-{language}.cmtb"
        if not path.exists():
            export_model(self.in_pytorch(size).model, language).save(path)
        return path

    def figures(self, work: str, version: str, precision: str) -> dict[str, float]:
        return json.loads((self.ran(work, version, precision) / "seconds.json").read_text())

    def ran(self, work: str, version: str, precision: str) -> Path:
        """The folder in which version_script.py has done `work` with the code of `version`."""
        own = self.work / f"{work}-{version}-{precision}"
        if not (own / "seconds.json").exists():
            own.mkdir(exist_ok=True)
            write_conllu(self.swedish, own / "text.conllu")
            for number, batch in enumerate(batches_of(self.english, _STEP_WORDS, 1 + _STEPS)):
                write_conllu(batch, own / f"batch{number}.conllu")
            environment = {key: value for key, value in os.environ.items() if key != "CMTB_DATA"}
            environment["PYTHONPATH"] = str(self._release if version == RELEASE else ROOT)
            script = [sys.executable, ROOT / "benchmarks" / "version_script.py"]
            subprocess.run(
                [*script, work, own, precision], env=environment, stdout=sys.stderr, check=True
            )
        return own

    @functools.cached_property
    def _release(self) -> Path:
        code = self.work / RELEASE
        code.mkdir(exist_ok=True)
        files = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=files, cwd=code, check=True)
        return code
