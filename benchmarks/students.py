"""The small network as a student of `cmtb.auto`, beside its teacher.

python -m benchmarks.students {dev,test} [--runs FOLDER [--languages XX...]]

FOLDER is that of benchmarks.languages. Without it, the stored results are printed.
"""

import argparse
import functools
from pathlib import Path
from typing import Any

from benchmarks.auto_runs import result, scores, trained
from benchmarks.common import print_table


def measure(language: str, split: str, runs: Path) -> dict[str, Any]:
    teacher = runs / f"{language}-auto" / "model.tar.gz"
    model = trained(
        runs / f"{language}-student", "student", language=language, teacher=str(teacher)
    )
    return {
        name: scores(path, language, split)["LAS"]
        for name, path in (("Teacher", teacher), ("Student", model))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--runs", type=Path, help="a folder with XX-auto/model.tar.gz")
    parser.add_argument("--languages", nargs="+", default=["wo", "mt", "myv", "br"])
    options = parser.parse_args()
    table = []
    for code in options.languages:
        work = functools.partial(measure, code, options.split)
        found = result(f"{code}-student-{options.split}", options.runs, work)
        table.append([code, found.get("Teacher"), found.get("Student")])
    print_table(["LAS", "Teacher", "Student"], table)


if __name__ == "__main__":
    main()
