"""`cmtb.auto` on the fifteen low-resource languages, beside its base and published figures.

python -m benchmarks.languages [--runs FOLDER [--base FILE] [--languages XX...]]

Without --runs, it prints the stored results. With it, missing ones are measured first.
"""

import argparse
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from benchmarks.auto_runs import scores, store, stored, trained
from benchmarks.common import print_table
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.parsing.estimate import BASE_ALONE, WITH_TRANSLATIONS

UNSEEN = ["fo", "hsb", "bho", "mt", "wo", "sme", "myv", "yo", "bm"]
"""By XLM-R, in its pretraining."""
LANGUAGES = [*UNSEEN, "br", "kk", "kmr", "tl", "am", "th"]
PUBLISHED = {
    "fo": 69.2, "hsb": 54.2, "bho": 37.7, "sme": 3.8, "myv": 20.1, "yo": 42.7, "bm": 8.8,
    "br": 60.5, "kk": 61.9, "tl": 69.5, "th": 28.2,
}  # fmt: skip
"""The best LAS of UDapter, its UDify baseline and MaChAmp with no tree of the language."""


def measure(language: str, runs: Path, base: Path) -> None:
    model = trained(runs / language, "auto", language=language, base=str(base))
    row: dict[str, Any] = {"signs": Teacher(str(model)).model.card.report["signs"]}
    for name, path in (("auto", model), ("base", base)):
        row[name] = {
            "dev": scores(path, language, "dev"),
            "test": scores(path, language, "test", raw=name == "auto"),
        }
    store(language, row)


def print_languages() -> None:
    rows: dict[str, list[Any]] = {
        code: [*found["auto"]["test"].values(), found["base"]["test"]["LAS"], PUBLISHED.get(code)]
        for code in LANGUAGES
        if (found := stored(code))
    }
    groups = {
        "Mean": list(rows),
        "Unseen by XLM-R": [code for code in rows if code in UNSEEN],
        "With a published figure": [code for code in rows if code in PUBLISHED],
        "Without am": [code for code in rows if code != "am"],
    }
    table = [[code, *row] for code, row in rows.items()]
    for name, codes in groups.items():
        columns = zip(*(rows[code] for code in codes), strict=True)
        table.append(
            [f"{name} ({len(codes)})", *(None if None in c else fmean(c) for c in columns)]
        )
    print_table(["", "UPOS", "UAS", "LAS", "LAS, raw text", "Base alone", "Published"], table)


def print_estimates() -> None:
    """Each is fitted on the dev sets of the other languages, and compared with the test LAS."""
    results = [found for code in LANGUAGES if (found := stored(code))]
    table = []
    for name, used in (("auto", WITH_TRANSLATIONS), ("base", BASE_ALONE)):
        signs = np.array([[own["signs"][sign] for sign in used.slopes] for own in results])
        dev, test = (np.array([own[name][s]["LAS"] for own in results]) for s in ("dev", "test"))
        # The median, since a treebank with unusual conventions would pull a mean far down.
        line = QuantileRegressor(alpha=0)
        errors = np.abs(cross_val_predict(line, signs, dev, cv=LeaveOneOut()) - test)
        fitted = np.round([line.fit(signs, dev).intercept_, *line.coef_]).tolist()
        table.append([name, errors.mean(), np.median(errors), errors.max(), fitted])
    print_table(["Estimate of", "Mean error", "Median", "Largest", "Fit on all"], table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--base", type=Path, help="default: trained from CMTB_TREEBANKS")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    options = parser.parse_args()
    for language in options.languages if options.runs else ():
        if not stored(language):
            measure(language, options.runs, options.base or trained(options.runs / "base", "base"))
    print_languages()
    print_estimates()


if __name__ == "__main__":
    main()
