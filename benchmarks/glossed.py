"""Parsers from glossed corpora, with and without model-labelled and corrected trees.

python -m benchmarks.glossed --runs FOLDER [--base FILE] [--split dev] [--rows corpus few] [XX ...]

Each model is made by `allennlp train` and `cmtb tune`, and parses by `cmtb parse`. A run that is
stopped goes on where it was. Without --runs, it prints the stored results.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.auto_runs import result, trained
from benchmarks.common import data_file, print_table, run_cmtb
from cmtb_plugin.corpus.conll import format_conllu, read_trees
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.parser.teacher import Teacher

LANGUAGES = ("bej", "say", "ha", "gya", "ruc", "pay", "arh", "ctn")
VERB_FINAL = ("bej", "pay", "arh", "ctn")
ROWS = {
    "corpus": "The glossed corpus",
    "few": "And then 300 words of trees",
    "labelled": "The corpus and model-labelled trees",
    "all": "All three",
}
_GIVEN = ("Gloss", "MGloss", "MSeg", "SpaceAfter")
_LEAST_ANNOTATED = 0.1
"""A column is scored where gold has it for this share of the words."""


def model_of(row: str, language: str, runs: Path, base: str) -> Path:
    labelled = row in ("labelled", "all")
    run = runs / f"{language}-{'labelled' if labelled else 'corpus'}"
    reader = {"without": [] if labelled else ["model-labelled"]}
    model = trained(run, "auto", language=language, base=base, reader=reader)
    if row in ("corpus", "labelled"):
        return model
    tuned = runs / f"{language}-{row}.tar.gz"
    if not tuned.exists():
        run_cmtb("tune", model, data_file(language, "few.conllu"), "--no-hold-out", "-o", tuned)
    return tuned


def measure(row: str, language: str, split: str, base: str, runs: Path) -> dict[str, Any]:
    """Gold words, own tags, universal labels, punctuation counted."""
    gold = read_trees(data_file(language, f"{split}.conllu"))
    given, parsed = (runs / f"{language}-{row}-{split}.{end}.conllu" for end in ("in", "out"))
    model = model_of(row, language, runs, base)
    inputs = [_as_given(tree, keys) for keys in (_GIVEN, _GIVEN[-1:]) for tree in gold]
    given.write_text("".join(map(format_conllu, inputs)), "utf-8")
    run_cmtb("parse", model, given, "--replace", "-o", parsed)
    trees = read_trees(parsed)
    glossed = score_trees(gold, trees[: len(gold)], True)
    plain = score_trees(gold, trees[len(gold) :], True)
    found = {"LAS": glossed.las, "UPOS": glossed.upos, "LAS from words": plain.las}
    for column, score in (("features", glossed.features.f1), ("lemmas", glossed.lemmas)):
        if fmean(v != BLANK for tree in gold for v in getattr(tree, column)) >= _LEAST_ANNOTATED:
            found[column] = score
    rounded = {name: round(value, 2) for name, value in found.items()}
    if row == "corpus":
        return rounded | {"evidence": Teacher(str(model)).model.card.report["signs"]}
    return rounded


def _as_given(tree: Tree, keys: tuple[str, ...]) -> Sentence:
    items = ([item for item in misc.split("|") if item.split("=")[0] in keys] for misc in tree.misc)
    return replace(
        Sentence.from_words(tree.words),
        misc=tuple("|".join(own) or BLANK for own in items),
        other_lines=tuple(line for line in tree.other_lines if not line[1].startswith("#")),
    )


def _cells(found: dict[str, dict[str, Any]], score: str) -> list[float | None]:
    """Each language's score, then the means of the verb-final ones and of all that have it."""
    scores = {code: own[score] for code, own in found.items() if score in own}
    groups = ([scores[code] for code in VERB_FINAL if code in scores], list(scores.values()))
    return [*map(scores.get, found), *(fmean(group) if group else None for group in groups)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=LANGUAGES, metavar="XX")
    parser.add_argument("--runs", type=Path, help="a folder for the models")
    parser.add_argument("--base", default=str(BASE), help="default: the shipped one")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    found = {
        row: {
            language: result(
                f"glossed-{language}-{row}-{options.split}",
                options.runs,
                partial(measure, row, language, options.split, options.base),
            )
            for language in options.languages
        }
        for row in options.rows
    }
    for score in ("LAS", "LAS from words", "UPOS", "features", "lemmas"):
        rows = [[ROWS[row], *_cells(own, score)] for row, own in found.items()]
        print_table([score, *options.languages, "Verb-final", "Mean"], rows)


if __name__ == "__main__":
    main()
