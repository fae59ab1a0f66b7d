"""Training `cmtb.auto` for the benchmarks, and scoring what it gives."""

import json
import math
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.common import data_file
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.corpus.starter import LIBRARY
from cmtb_plugin.data.sources import first_words
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.parser.teacher import Teacher, teaching
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.storage.atomic import text_output

RESULTS = Path(__file__).parent / "results" / "auto"
_WORDS_OF_DEV = 2_500
_COST = "cost.json"


def config_file(run: Path, recipe: str, **arguments: Any) -> Path:
    """`cmtb.RECIPE(arguments)`, in a file beside the run's folder."""
    listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    config = run.with_name(f"{run.name}.jsonnet")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"(import {json.dumps(str(LIBRARY))}).{recipe}({listed})\n", "utf-8")
    return config


def trained(run: Path, recipe: str, **arguments: Any) -> Path:
    """The model of `cmtb.RECIPE(arguments)`, by the command that users give. It resumes."""
    if not (run / "model.tar.gz").exists():
        command = ["allennlp", "train", str(config_file(run, recipe, **arguments)), "-s", str(run)]
        command = [sys.executable, "-m", *command, "--include-package", "cmtb_plugin"]
        _, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, command), 0)
        if status:
            sys.exit(f"The training in {run} failed.")
        cost = {"CPU minutes": (used.ru_utime + used.ru_stime) / 60, "GB": used.ru_maxrss / 1e6}
        _write(run / _COST, {name: round(value, 1) for name, value in cost.items()})
    return run / "model.tar.gz"


def cost_of(model: Path) -> dict[str, float]:
    """Of the training that `trained` ran last for it. What was in the cache cost nothing."""
    path = model.with_name(_COST)
    return json.loads(path.read_bytes()) if path.exists() else {}


def gold_trees(language: str, split: str) -> list[Tree]:
    """All of test, or the start of dev."""
    gold = read_trees(data_file(language, f"{split}.conllu"))
    return list(first_words(gold, _WORDS_OF_DEV)) if split == "dev" else gold


def scores(model: Path, language: str, split: str, raw: bool = False) -> dict[str, Any]:
    """Gold words, own tags, universal labels, punctuation counted. The encoder runs in int8."""
    engine, gold = Teacher(str(model)).model, gold_trees(language, split)
    found = score_trees(gold, _parsed(engine, list(map(_words_of, gold)), language), True)
    row: dict[str, Any] = {"UPOS": found.upos, "UAS": found.uas, "LAS": found.las}
    row |= {"feature precision": found.features.precision, "feature recall": found.features.recall}
    row["words"] = sum(map(len, gold))
    if raw:
        segmenter = Parser(engine, language).segmenter
        # One paragraph, so the sentences have to be found too.
        lines = lines_of(" ".join(tree.text for tree in gold), split)
        sentences = list(read_raw_text(lines, split, segmenter, "paragraphs"))
        row["raw"] = score_trees(gold, _parsed(engine, sentences, language), True).las
    return {name: round(value, 2) for name, value in row.items() if not math.isnan(value)}


def dev_scores(engine: Any, language: str) -> dict[str, float]:
    """As `scores`, but on all of dev too, and with its glosses if the model reads them."""
    gold = read_trees(data_file(language, "dev.conllu"))
    parsed = _parsed(engine, list(map(_words_of, gold)), language)
    found, first = score_trees(gold, parsed, True), len(list(first_words(gold, _WORDS_OF_DEV)))
    row = {"UPOS": found.upos, "UAS": found.uas, "LAS": found.las}
    row["LAS, first words"] = score_trees(gold[:first], parsed[:first], True).las
    if engine.text_field_embedder.reader.gloss_table is not None:
        glossed = [replace(_words_of(t), misc=t.misc, other_lines=t.other_lines) for t in gold]
        found = score_trees(gold, _parsed(engine, glossed, language), True)
        row |= {"UPOS, glossed": found.upos, "UAS, glossed": found.uas, "LAS, glossed": found.las}
    row |= {"feature precision": found.features.precision, "feature recall": found.features.recall}
    return {name: round(value, 1) for name, value in row.items() if not math.isnan(value)}


def result(
    name: str, runs: Path | None, measure: Callable[[Path], dict[str, Any]]
) -> dict[str, Any]:
    """With `runs`, it is measured unless that folder has it, and stored. Else the stored one."""
    stored = RESULTS / f"{name}.json"
    if runs is not None:
        if not (own := runs / f"{name}.json").exists():
            _write(own, measure(runs))
        _write(stored, json.loads(own.read_bytes()))
    return json.loads(stored.read_bytes()) if stored.exists() else {}


def _write(path: Path, row: dict[str, Any]) -> None:
    with text_output(path) as file:
        print(json.dumps(row, indent=1), file=file)


def _words_of(tree: Tree) -> Sentence:
    return Sentence.from_words(tree.words)


def _parsed(engine: Any, sentences: Sequence[Sentence], language: str) -> list[Tree]:
    with teaching(engine):
        return parse_all(engine, sentences, language, False)
