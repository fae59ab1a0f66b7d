"""The student of `cmtb export --small`, beside its teacher, a model of `cmtb.auto`.

python -m benchmarks.students {dev,test} [--runs FOLDER [--languages XX...]]

FOLDER is that of benchmarks.languages. Without it, the stored results are printed.
"""

import argparse
import functools
from pathlib import Path

from benchmarks.auto_runs import gold_trees, result, scores
from benchmarks.common import print_with_means, run_cmtb
from cmtb_plugin import Sentence, load_parser, score_trees

COLUMNS = ("Teacher", "Student", "MB")


def measure(language: str, split: str, runs: Path) -> dict[str, float]:
    teacher, student = runs / f"{language}-auto" / "model.tar.gz", runs / f"{language}-small.cmtb"
    if not student.exists():
        run_cmtb("export", teacher, "--small", "-o", student)
    gold = gold_trees(language, split)
    parsed = load_parser(student).parse_sentences(Sentence.from_words(own.words) for own in gold)
    return {
        "Teacher": scores(teacher, language, split)["LAS"],
        "Student": round(score_trees(gold, parsed, punctuation=True).las, 2),
        "MB": round(student.stat().st_size / 1e6, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--runs", type=Path, help="a folder with XX-auto/model.tar.gz")
    parser.add_argument("--languages", nargs="+", default=["wo", "mt", "myv", "br"])
    options = parser.parse_args()
    rows = {}
    for code in options.languages:
        work = functools.partial(measure, code, options.split)
        if found := result(f"{code}-student-{options.split}", options.runs, work):
            rows[code] = [found[name] for name in COLUMNS]
    print_with_means(["LAS", *COLUMNS], rows)


if __name__ == "__main__":
    main()
