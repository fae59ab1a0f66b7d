"""Training `cmtb.auto` for the benchmarks, and scoring what it gives."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.common import data_file
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.lines import lines_of
from cmtb_plugin.corpus.starter import LIBRARY
from cmtb_plugin.data.sources import first_words
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.storage.atomic import text_output

RESULTS = Path(__file__).parent / "results" / "auto"
_WORDS_OF_DEV = 2_500


def trained(run: Path, recipe: str, **arguments: Any) -> Path:
    """The model of `cmtb.RECIPE(arguments)`, by the command that users give. It resumes."""
    if not (run / "model.tar.gz").exists():
        listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
        config = run.with_name(f"{run.name}.jsonnet")
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(f"(import {json.dumps(str(LIBRARY))}).{recipe}({listed})\n", "utf-8")
        again = "--recover" if any(run.glob("model_state_*.th")) else "--force"
        command = ["allennlp", "train", str(config), "-s", str(run), again]
        subprocess.run(
            [sys.executable, "-m", *command, "--include-package", "cmtb_plugin"], check=True
        )
    return run / "model.tar.gz"


def scores(model: Path, language: str, split: str, raw: bool = False) -> dict[str, Any]:
    """Gold words, own tags, universal labels, punctuation counted. The encoder runs in int8."""
    teacher, gold = Teacher(str(model)), read_trees(data_file(language, f"{split}.conllu"))
    if split == "dev":
        gold = list(first_words(gold, _WORDS_OF_DEV))
    found = score_trees(gold, teacher.parse([tree.words for tree in gold], language), True)
    row: dict[str, Any] = {"UPOS": found.upos, "UAS": found.uas, "LAS": found.las}
    if raw:
        segmenter = Parser(teacher.model, language).segmenter
        # One paragraph, so the sentences have to be found too.
        lines = lines_of(" ".join(tree.text for tree in gold), split)
        parses = teacher.read(list(read_raw_text(lines, split, segmenter, "paragraphs")), language)
        row["raw"] = score_trees(gold, [parse.tree for parse in parses], True).las
    return {name: round(value, 2) for name, value in row.items()}


def stored(name: str) -> dict[str, Any]:
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def store(name: str, row: dict[str, Any]) -> None:
    with text_output(RESULTS / f"{name}.json") as file:
        print(json.dumps(row, indent=1), file=file)
