"""`cmtb.auto` on the fifteen low-resource languages, beside its base and published figures.

python -m benchmarks.languages [--runs FOLDER [--base FILE] [--languages XX...]]

Without --runs, it prints the stored results. With it, missing ones are measured first.
"""

import argparse
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.auto_runs import scores, store, stored, trained
from benchmarks.common import print_table
from cmtb_plugin.parser.teacher import Teacher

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
    row = {
        "signs": Teacher(str(model)).model.card.report["signs"],
        "test": scores(model, language, "test", raw=True),
        "base": scores(base, language, "test"),
    }
    store(language, row)


def print_languages() -> None:
    rows: dict[str, list[Any]] = {
        code: [*found["test"].values(), found["base"]["LAS"], PUBLISHED.get(code)]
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


if __name__ == "__main__":
    main()
