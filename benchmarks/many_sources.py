"""`cmtb.auto` on the papers' six languages, from one base that has none of them, and its students.

python -m benchmarks.many_sources [--runs FOLDER [--languages XX...] [--recipes NAME...]]

Without --runs, it prints the stored results. With it, missing ones are measured first.
"""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.auto_runs import store, stored, trained
from benchmarks.common import LANGUAGES, data_file, print_table
from cmtb_plugin import Parser, load_parser, read_trees, score_trees

RECIPES = ("base", "auto", "student")


def model_of(recipe: str, language: str, runs: Path) -> Path:
    if recipe == "base":
        return trained(runs / "base", "base", leave_out=LANGUAGES)
    if recipe == "auto":
        base = model_of("base", language, runs)
        return trained(runs / language, "auto", language=language, base=str(base))
    teacher = str(model_of("auto", language, runs))
    run = runs / f"{language}-student"
    return trained(run, "student", language=language, teacher=teacher, all_text=True)


def measure(recipe: str, language: str, runs: Path) -> dict[str, float]:
    """On test, with the model's own tags and without punctuation."""
    parser = Parser(load_parser(model_of(recipe, language, runs)).model, language)
    gold = read_trees(data_file(language, "test.conllu"))
    parses = {"LAS": parser.parse_sentences(tree.without_tags() for tree in gold)}
    if recipe == "student":
        # One paragraph, so the sentences have to be found too.
        parses["raw"] = parser.parse(" ".join(tree.text for tree in gold))
    return {name: round(score_trees(gold, trees).las, 2) for name, trees in parses.items()}


def print_results() -> None:
    rows = []
    for recipe, score in [*((recipe, "LAS") for recipe in RECIPES), ("student", "raw")]:
        found = [stored(f"six-{recipe}-{code}").get(score) for code in LANGUAGES]
        rows.append([f"{recipe}, {score}", *found, None if None in found else fmean(found)])
    print_table(["", *LANGUAGES, "Mean"], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    options = parser.parse_args()
    for recipe in options.recipes if options.runs else ():
        for language in options.languages:
            if not stored(name := f"six-{recipe}-{language}"):
                store(name, measure(recipe, language, options.runs))
    print_results()


if __name__ == "__main__":
    main()
