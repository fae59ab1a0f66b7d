"""The models and texts that the speed tables share. Each is made when it is first asked for."""

import functools
import itertools
import sys
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params

import cmtb_plugin.parser.plugin  # noqa: F401
from benchmarks.common import data_file, folder
from cmtb_plugin import Parser, Tree, load_parser, read_conllu, read_trees
from cmtb_plugin.corpus.starter import STARTER
from cmtb_plugin.export.exporting import export_model
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.parser.runs import archive_path
from cmtb_plugin.parser.stage import trained_archive

PRECISIONS = ["float32", *["bfloat16"] * torch.cpu._is_avx512_bf16_supported()]
"""Without instructions for it, bfloat16 is slower than float32 for every parser."""


def config_of(experiment: str) -> dict[str, Any]:
    return Params.from_file(STARTER / "experiments" / f"{experiment}.jsonnet").as_dict(quiet=True)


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
    """They are trained in full, since a valid tree takes longer to find from poor scores."""

    def __init__(self, work: Path, large: Path | None, small: Path | None) -> None:
        self.work, self._given = work, {"large": large, "small": small}
        self.sizes = ["large"] * bool(large) + ["small"]
        self._loaded: dict[str, Any] = {}

    @functools.cached_property
    def english(self) -> list[Tree]:
        trees = itertools.islice(read_conllu(folder("sv").treebank()), 1_000)
        return [tree.as_tree() for tree in trees]

    def trees(self, size: str, split: str) -> list[Tree]:
        """In the model's own language."""
        return read_trees(data_file(self.in_pytorch(size).language, f"{split}.conllu"))

    def archive(self, size: str) -> Path:
        if given := self._given[size]:
            return archive_path(given)
        if size == "large":
            sys.exit("Give --large, a model of cmtb.auto for a language in CMTB_DATA.")
        return trained_archive(config_of("mix_sv"))

    def in_pytorch(self, size: str, precision: str = "float32") -> Parser:
        if size not in self._loaded:
            self._loaded[size] = load_parser(self.archive(size), device="cpu").model
        self._loaded[size]._precision = Precision(precision)
        return Parser(self._loaded[size])

    def exported(self, size: str) -> Path:
        path = self.work / f"{size}.cmtb"
        if not path.exists():
            export_model(load_parser(self.archive(size), device="cpu").model).save(path)
        return path
