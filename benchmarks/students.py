"""The small network as a student of `cmtb.auto`, beside its teacher, on the test sets.

python -m benchmarks.students [--runs FOLDER [--languages XX...]]

FOLDER is that of benchmarks.languages. Without it, the stored results are printed.
"""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.ablation import LANGUAGES
from benchmarks.auto_runs import scores, store, stored, trained
from benchmarks.common import print_table


def measure(language: str, runs: Path) -> None:
    run, teacher = runs / f"{language}-student", runs / language / "model.tar.gz"
    model = trained(run, "student", language=language, teacher=str(teacher), all_text=True)
    store(run.name, {split: scores(model, language, split) for split in ("dev", "test")})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder with XX/model.tar.gz of cmtb.auto")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    options = parser.parse_args()
    for language in options.languages if options.runs else ():
        if not stored(f"{language}-student"):
            measure(language, options.runs)
    codes = [code for code in LANGUAGES if stored(f"{code}-student")]
    rows = {
        "Teacher": [stored(code)["auto"]["test"]["LAS"] for code in codes],
        "Student": [stored(f"{code}-student")["test"]["LAS"] for code in codes],
    }
    print_table(["LAS", *codes, "Mean"], [[name, *row, fmean(row)] for name, row in rows.items()])


if __name__ == "__main__":
    main()
