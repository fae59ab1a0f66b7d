"""What each kind of resource adds to `cmtb.auto`, as dev LAS of four languages.

python -m benchmarks.ablation [--runs FOLDER --base FILE [--rows NAME...] [--languages XX...]]

Each row trains the unchanged recipe on a data folder that has only some of the files.
"""

import argparse
import random
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.auto_runs import scores, store, stored, trained
from benchmarks.common import data_file, folder, print_table
from cmtb_plugin.corpus.lines import read_lines

LANGUAGES = ["wo", "mt", "kk", "br"]
_EVERYTHING = ["{}/text.*", "{}/dictionary.*", "{}/bitext.*", "{}/*/bitext.*", "multi/*"]


class Row(NamedTuple):
    files: list[str]
    reader: dict[str, Any] = {}  # noqa: RUF012
    pairs: int = 0
    """To be drawn from the parallel text with English."""


ROWS = {
    "text": Row(["{}/text.*"]),
    "word-list": Row(["{}/dictionary.*"]),
    "1000-pairs": Row([], pairs=1000),
    "english": Row(["{}/bitext.*"]),
    "no-word-list": Row([name for name in _EVERYTHING if "dictionary" not in name]),
    "no-code-mixing": Row(_EVERYTHING, {"code_mixing": False}),
    "half-the-words": Row(_EVERYTHING, {"words": 30_000}),
}


def make_folder(language: str, row: Row, data: Path) -> None:
    root = folder(language).root
    (data / language).mkdir(parents=True, exist_ok=True)
    for path in (path for name in row.files for path in root.glob(name.format(language))):
        copy = data / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for code in ("en", language) if row.pairs else ():
        lines = [line for _, line in read_lines(data_file(language, f"bitext.{code}"))]
        drawn = random.Random(0).sample(lines, row.pairs)
        (data / language / f"bitext.{code}").write_text("\n".join(drawn) + "\n", "utf-8")


def measure(name: str, language: str, runs: Path, base: Path) -> None:
    row, run = ROWS[name], runs / f"{language}-{name}"
    make_folder(language, row, data := run.with_suffix(".data"))
    keys = {"language": language, "data": str(data), "base": str(base), "reader": row.reader}
    store(run.name, scores(trained(run, "auto", **keys), language, "dev"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--base", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    options = parser.parse_args()
    for name in options.rows if options.runs else ():
        for language in options.languages:
            if not stored(f"{language}-{name}"):
                measure(name, language, options.runs, options.base)
    table = [
        [name, *(stored(code).get(name, {}).get("dev", {}).get("LAS") for code in LANGUAGES)]
        for name in ("base", "auto")
    ]
    table += [[name, *(stored(f"{x}-{name}").get("LAS") for x in LANGUAGES)] for name in ROWS]
    print_table(["Dev LAS", *LANGUAGES], table)


if __name__ == "__main__":
    main()
