"""The tables of `benchmarks.speed` that are about exported models."""

import functools
import gc
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper

from benchmarks import parser_peers
from benchmarks.common import cpu_seconds, print_table
from benchmarks.speed_models import PRECISIONS, Models
from cmtb_plugin import Parser, Sentence, Tree, load_parser, read_conllu, score_trees, write_conllu
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.network.graph_builder import GraphBuilder
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.pretrained.graph import Graph
from cmtb_plugin.pretrained.pieces import PADDING

_ROUNDS = 5
_LARGE_SENTENCES = 150
_SIDE = 2_048
"""Of the square matrices on which an engine shows the most that it can do."""
_COST = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)"""
"""A child's peak starts at its parent's size, so a small process stands between."""


def large(models: Models) -> None:
    """The first sentences of the test set, without tags."""
    trees = [tree.without_tags() for tree in models.trees("large", "test")[:_LARGE_SENTENCES]]
    timers = _our_timers(models, "large", trees)
    embedder = models.in_pytorch("large").model.text_field_embedder
    layers = embedder.network.encoder.layer
    for precision in PRECISIONS:
        found = parser_peers.run_supar(models.english, trees, models.work, precision, len(layers))
        timers |= {name: own.timer for name, own in found.items()}
    seconds = _race(trees, timers)

    pieces = (
        embedder.inputs(Batch(trees, models.in_pytorch("large").language))["pieces"] != PADDING
    ).sum()
    work = pieces * sum(weight.numel() for weight in layers.parameters() if weight.ndim == 2)
    square = torch.randn(_SIDE, _SIDE)
    peaks = {"Exported": _int8_product(), "PyTorch, float32": cpu_seconds(lambda: square @ square)}
    rates = [(name, work / seconds[name], _SIDE**3 / peak) for name, peak in peaks.items()]
    print_table(
        ["Billion multiply-adds a second", "Parsing", "One large product", "Share, %"],
        [[name, own / 1e9, peak / 1e9, 100 * own / peak] for name, own, peak in rates],
    )


def small(models: Models) -> None:
    """The test set with gold tags. The peers learn from a few English trees."""
    trees, few = models.trees("small", "test"), models.english[:100]
    supars = [functools.partial(parser_peers.run_supar, precision=name) for name in PRECISIONS]
    timers = _our_timers(models, "small", trees)
    for peer in (*supars, parser_peers.run_udpipe, parser_peers.run_spacy):
        timers |= {name: own.timer for name, own in peer(few, trees, models.work).items()}
    _race(trees, timers)


def start(models: Models) -> None:
    """`cmtb parse` on one sentence, from the start of the process to its end."""
    text, rows = models.work / "sentence.txt", []
    text.write_text("Katten sover i köket.\n", "utf-8")
    for size in models.sizes:
        files = {"archive": models.archive(size), "exported": models.exported(size)}
        for kind, file in files.items():
            command = [Path(sys.executable).with_name("cmtb"), "parse", file, text, "--device=cpu"]
            cost = subprocess.check_output([sys.executable, "-c", _COST, *command])
            seconds, memory = map(float, cost.split())
            rows.append([f"{size}, {kind}", seconds, memory / 1e6, file.stat().st_size / 1e6])
    print_table(["Model", "Seconds", "Peak memory, MB", "File, MB"], rows, 2)


def accuracy(models: Models) -> None:
    """What export costs on dev, with gold words and the model's own tags."""
    rows = []
    for size in models.sizes:
        gold = models.trees(size, "dev")
        before, after = (
            parser.parse_sentences(Sentence.from_words(tree.words) for tree in gold)
            for parser in (models.in_pytorch(size), load_parser(models.exported(size)))
        )
        pairs = (gold, before), (gold, after), (before, after)
        rows.append([size, sum(map(len, gold)), *(score_trees(*pair).las for pair in pairs)])
    print_table(["Model", "Words", "LAS, float32", "Exported", "Same arcs, %"], rows, 2)


def _our_timers(models: Models, size: str, trees: list[Tree]) -> dict[str, parser_peers.Timer]:
    text, other = models.work / "timed.conllu", models.work / "other.conllu"
    write_conllu(trees, text)
    write_conllu(models.trees(size, "dev")[: len(trees) // 4], other)
    parsers = {"Exported": functools.partial(load_parser, models.exported(size))}
    parsers |= {f"PyTorch, {x}": functools.partial(models.in_pytorch, size, x) for x in PRECISIONS}
    return {name: functools.partial(_parsing, own, text, other) for name, own in parsers.items()}


def _parsing(load: Callable[[], Parser], text: Path, other: Path) -> float:
    """From a file of CoNLL-U to CoNLL-U, once the parser has warmed to some `other` text.

    A parser remembers the words that it has met, so each run has a process of its own.
    """

    def run() -> None:
        parser = load()

        def parse(file: Path) -> str:
            return "".join(map(format_conllu, parser.stream(read_conllu(file))))

        gc.freeze()  # A collection would copy all of the parent's memory.
        parse(other)
        seconds.value = cpu_seconds(lambda: parse(text), 1)

    context = multiprocessing.get_context("fork")
    seconds, process = context.Value("d"), context.Process(target=run)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit("Parsing failed.")
    return seconds.value


def _race(trees: list[Tree], timers: dict[str, parser_peers.Timer]) -> dict[str, float]:
    """They take turns, since a shared machine's speed drifts by half within a minute."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(_ROUNDS)]
    seconds, words = {name: min(x[name] for x in rounds) for name in timers}, sum(map(len, trees))
    print_table(
        [f"On {words:,} words", "Words a second", "The exported model's speed over its"],
        [[name, round(words / own), own / seconds["Exported"]] for name, own in seconds.items()],
        2,
    )
    return seconds


def _int8_product() -> float:
    """The seconds of the operator that the exported encoder uses, on rounded inputs."""
    generator, builder = np.random.default_rng(0), GraphBuilder()
    weights = generator.integers(-64, 64, (_SIDE, _SIDE), np.int8)
    result = builder.node("MatMulIntegerToFloat", "rows", weights, np.float32(1), np.float32(1))
    rows = helper.make_tensor_value_info("rows", TensorProto.UINT8, [None, _SIDE])
    graph = Graph(builder.graph([rows], result, "product"))
    inputs = {"rows": generator.integers(0, 256, (_SIDE, _SIDE), np.uint8)}
    return cpu_seconds(lambda: graph(inputs))
