"""The tables of `benchmarks.speed` that are about exported models."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper

from benchmarks import parser_peers
from benchmarks.common import cpu_seconds, data_file, print_table
from benchmarks.speed_models import PRECISIONS, Models
from cmtb_plugin import Parser, Tree, load_parser, read_conllu, score_trees, write_conllu
from cmtb_plugin.corpus.conll import format_conllu, read_trees
from cmtb_plugin.network.graph_builder import GraphBuilder
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.pretrained.graph import Graph
from cmtb_plugin.pretrained.pieces import PADDING

_SIDE = 2_048
"""Of the square matrices on which an engine shows the most that it can do."""
_COST = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)"""
"""A child's peak starts at its parent's size, so a small process stands between."""


def large(models: Models) -> None:
    """Every tenth sentence of Swedish test, without tags."""
    trees, text = models.swedish[::10], models.work / "large.conllu"
    write_conllu((tree.without_tags() for tree in trees), text)
    seconds = {"Exported": _parsing(load_parser(models.exported("large")), text, 2)}
    embedder = models.in_pytorch("large").model.text_field_embedder
    layers = embedder.network.encoder.layer
    for precision in PRECISIONS:
        seconds[f"PyTorch, {precision}"] = _parsing(models.in_pytorch("large", precision), text, 2)
        seconds[f"SuPar, {precision}"] = parser_peers.run_supar(
            models.english, trees, models.work, precision, len(layers)
        )[1]
    _print_speeds(trees, seconds)

    pieces = (embedder.inputs(Batch(trees, "sv"))["pieces"] != PADDING).sum()
    work = pieces * sum(weight.numel() for weight in layers.parameters() if weight.ndim == 2)
    square = torch.randn(_SIDE, _SIDE)
    peaks = {"Exported": _int8_product(), "PyTorch, float32": cpu_seconds(lambda: square @ square)}
    rates = [(name, work / seconds[name], _SIDE**3 / peak) for name, peak in peaks.items()]
    print_table(
        ["Billion multiply-adds a second", "Parsing", "One large product", "Share, %"],
        [[name, own / 1e9, peak / 1e9, 100 * own / peak] for name, own, peak in rates],
    )


def small(models: Models) -> None:
    """Swedish test with gold tags. The peers learn from a few English trees."""
    trees, text = models.swedish, models.work / "small.conllu"
    write_conllu(trees, text)
    seconds = {"Exported": _parsing(load_parser(models.exported("small")), text)}
    for precision in PRECISIONS:
        seconds[f"PyTorch, {precision}"] = _parsing(models.in_pytorch("small", precision), text)
    few = models.english[:100]
    for precision in PRECISIONS:
        seconds[f"SuPar, {precision}"] = parser_peers.run_supar(few, trees, models.work, precision)[
            1
        ]
    for name in ("spaCy", "UDPipe 1"):
        seconds[name] = parser_peers.PEERS[name](few, trees, models.work)[1]
    _print_speeds(trees, seconds)


def start(models: Models) -> None:
    """`cmtb parse` on one sentence, from the start of the process to its end."""
    text, rows = models.work / "sentence.txt", []
    text.write_text("Katten sover i köket.\n", "utf-8")
    for size in ("large", "small"):
        files = {"archive": models.archive(size), "exported": models.exported(size)}
        for kind, file in files.items():
            device = ["--device", "cpu", "--lang", "sv"]
            command = [Path(sys.executable).with_name("cmtb"), "parse", file, text, *device]
            cost = subprocess.check_output([sys.executable, "-c", _COST, *command])
            seconds, memory = map(float, cost.split())
            rows.append([f"{size}, {kind}", seconds, memory / 1e6, file.stat().st_size / 1e6])
    print_table(["Model", "Seconds", "Peak memory, MB", "File, MB"], rows, 2)


def accuracy(models: Models, languages: list[str]) -> None:
    """What export costs the large model on dev, with gold words and its own tags."""
    rows = []
    for language in languages:
        gold = read_trees(data_file(language, "dev.conllu"))
        file = models.exported("large", language)
        before, after = (
            parser.parse_sentences(tree.without_tags() for tree in gold)
            for parser in (models.in_pytorch("large", language=language), load_parser(file))
        )
        pairs = (gold, before), (gold, after), (before, after)
        scores = [score_trees(*pair).las for pair in pairs]
        rows.append([language, sum(map(len, gold)), *scores, file.stat().st_size / 1e6])
    print_table(["Dev", "Words", "LAS, float32", "Exported", "Same arcs, %", "File, MB"], rows, 2)


def _parsing(parser: Parser, text: Path, runs: int = 3) -> float:
    """From a file of CoNLL-U to CoNLL-U."""
    return cpu_seconds(lambda: "".join(map(format_conllu, parser.stream(read_conllu(text)))), runs)


def _print_speeds(trees: list[Tree], seconds: dict[str, float]) -> None:
    words = sum(map(len, trees))
    print_table(
        [f"On {words:,} words", "Words a second", "The exported model's speed over its"],
        [[name, round(words / own), own / seconds["Exported"]] for name, own in seconds.items()],
        2,
    )


def _int8_product() -> float:
    """The seconds of the operator that the exported encoder uses, on rounded inputs."""
    generator, builder = np.random.default_rng(0), GraphBuilder()
    weights = generator.integers(-64, 64, (_SIDE, _SIDE), np.int8)
    result = builder.node("MatMulIntegerToFloat", "rows", weights, np.float32(1), np.float32(1))
    rows = helper.make_tensor_value_info("rows", TensorProto.UINT8, [None, _SIDE])
    graph = Graph(builder.graph([rows], result, "product"))
    inputs = {"rows": generator.integers(0, 256, (_SIDE, _SIDE), np.uint8)}
    return cpu_seconds(lambda: graph(inputs))
