"""`cmtb.auto` on the papers' six languages, from one base that has none of them, and its students.

python -m benchmarks.many_sources [--runs FOLDER [--languages XX...] [--recipes NAME...]]

Without --runs, it prints the stored results. With it, those that FOLDER lacks are measured first.
"""

import argparse
import functools
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy import named_scores
from benchmarks.auto_runs import result, trained
from benchmarks.common import LANGUAGES, data_file, print_table
from cmtb_plugin import Parser, load_parser, read_trees, score_trees

RECIPES = ("base", "auto", "student")
_STUDENT_SCORES = {
    "LAS": "LAS, own tags",
    "LAS, raw": "LAS, raw",
    "UAS, gold tags": "UAS",
    "LAS_full, gold tags": "LAS_full",
}


def model_of(recipe: str, language: str, runs: Path) -> Path:
    if recipe == "base":
        return trained(runs / "base", "base", leave_out=LANGUAGES)
    if recipe == "auto":
        base = model_of("base", language, runs)
        return trained(runs / language, "auto", language=language, base=str(base))
    teacher = str(model_of("auto", language, runs))
    run = runs / f"{language}-student"
    return trained(run, "student", language=language, teacher=teacher)


def measure(recipe: str, language: str, runs: Path) -> dict[str, float]:
    """On test, without punctuation."""
    parser = Parser(load_parser(model_of(recipe, language, runs)).model, language)
    if recipe == "student":
        scores = named_scores(parser, "test")
        return {name: round(scores[score], 2) for name, score in _STUDENT_SCORES.items()}
    gold = read_trees(data_file(language, "test.conllu"))
    own = score_trees(gold, parser.parse_sentences(tree.without_tags() for tree in gold))
    return {"LAS": round(own.las, 2)}


def print_results(recipes: list[str], languages: list[str], runs: Path | None) -> None:
    rows = []
    for recipe in recipes:
        results = [
            result(f"six-{recipe}-{code}", runs, functools.partial(measure, recipe, code))
            for code in languages
        ]
        for score in max(results, key=len):
            found = [own.get(score) for own in results]
            rows.append([recipe, score, *found, None if None in found else fmean(found)])
    print_table(["Recipe", "Score", *languages, "Mean"], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    options = parser.parse_args()
    print_results(options.recipes, options.languages, options.runs)


if __name__ == "__main__":
    main()
