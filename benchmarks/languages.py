"""`cmtb.auto` on the fifteen low-resource languages, with and without model-labelled trees.

python -m benchmarks.languages {dev,test}... [--runs FOLDER [--base FILE] [--languages XX...]]

Without --runs, it prints the stored results. With it, those that FOLDER lacks are measured first.
"""

import argparse
import functools
import itertools
from pathlib import Path
from typing import Any

from benchmarks.auto_runs import cost_of, result, scores, trained
from benchmarks.common import print_with_means
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.parser.teacher import Teacher

LANGUAGES = "fo hsb bho mt wo sme myv yo bm br kk kmr tl am th".split()
SYSTEMS = {"base": None, "auto": ["model-labelled"], "labelled": []}
"""Each with the kinds of resource that it does without."""


def measure(system: str, language: str, split: str, base: Path, runs: Path) -> dict[str, Any]:
    model = base
    if system != "base":
        keys = {"language": language, "base": str(base), "reader": {"without": SYSTEMS[system]}}
        model = trained(runs / f"{language}-{system}", "auto", **keys)
    found = scores(model, language, split, raw=system != "base" and split == "test")
    evidence = Teacher(str(model)).model.card.report.get("signs", {})
    return found | cost_of(model) | {"evidence": evidence}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="+", choices=["dev", "test"])
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--base", type=Path, default=BASE, help="default: the shipped one")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    for system, split in itertools.product(options.systems, options.splits):
        rows = {}
        for code in options.languages:
            work = functools.partial(measure, system, code, split, options.base)
            if found := result(f"{code}-{system}-{split}", options.runs, work):
                rows[code] = [found.get(name) for name in ("UPOS", "UAS", "LAS", "raw")]
        print_with_means([f"{system}, {split}", "UPOS", "UAS", "LAS", "LAS, raw text"], rows)


if __name__ == "__main__":
    main()
