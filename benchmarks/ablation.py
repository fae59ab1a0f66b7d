"""What each kind of resource adds to `cmtb.auto`, and what a bad teacher costs, as LAS on dev.

python -m benchmarks.ablation [--runs FOLDER [--base FILE]] [--rows NAME...] [--languages XX...]

Each row is a quick experiment with the unchanged recipe, on a part of the data folder.
"""

import argparse
import functools
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.auto_runs import dev_scores, result
from benchmarks.common import data_file, folder, print_table
from benchmarks.quick import experiment
from cmtb_plugin import load_parser
from cmtb_plugin.cli.main import main as cmtb
from cmtb_plugin.corpus.conll import read_annotated, write_conllu
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.data.sources import first_words

LANGUAGES = ["wo", "myv", "mt", "kk"]
_PARALLEL = ("bitext", "multi", "translations")


class Row(NamedTuple):
    without: tuple[str, ...] = ()
    words: int | None = None
    """Of the model-labelled trees."""
    spoilt: float = 0.0
    """The share of their arcs."""
    tunes: str | None = None
    """The row whose model is tuned on the language's `few` trees."""


ROWS = {
    "text": Row((*_PARALLEL, "word-list", "model-labelled")),
    "word-list": Row((*_PARALLEL, "model-labelled")),
    "unlabelled": Row(("model-labelled",)),
    "text-and-labelled": Row((*_PARALLEL, "word-list")),
    **{f"labelled-{words}": Row(words=words) for words in (300, 600, 1200)},
    "labelled": Row(),
    **{f"spoilt-{share}": Row(spoilt=share / 100) for share in (30, 60, 100)},
    **{f"{name}-and-few": Row(tunes=name) for name in ("unlabelled", "labelled")},
}


def spoilt(trees: Iterable[Sentence], share: float) -> Iterator[Sentence]:
    """Still trees: a chosen word gets another head that is not below it, and any label."""
    generator = random.Random(0)
    for tree in trees:
        heads, labels = list(tree.heads), list(tree.labels)
        for word in generator.sample(range(len(tree)), round(share * len(tree))):
            free = [n for n in range(1, len(tree) + 1) if not _is_below(n, word + 1, heads)]
            if others := [number for number in free if number != heads[word]]:
                heads[word] = generator.choice(others)
                labels[word] = generator.choice([own for own in tree.labels if own != "root"])
        yield replace(tree, heads=tuple(heads), labels=tuple(labels))


def with_labelled(language: str, trees: Iterable[Sentence], data: Path) -> Path:
    """A data folder of links to the benchmark's, but for the model-labelled trees."""
    root = folder(language).root.resolve()
    (data / language).mkdir(parents=True, exist_ok=True)
    for path in (*root.glob("multi"), *root.glob(f"{language}/*")):
        link = data / path.relative_to(root)
        if not (path.name.startswith("model-labelled") or link.exists()):
            link.symlink_to(path)
    write_conllu(trees, data / language / "model-labelled.conllu")
    return data


def measure(name: str, language: str, base: Path, runs: Path) -> dict[str, float]:
    row, run = ROWS[name], runs / f"{language}-{name}"
    if row.tunes:
        measure_once(row.tunes, language, base, runs)
        start, tuned = runs / f"{language}-{row.tunes}", run.with_suffix(".tar.gz")
        few = data_file(language, "few.conllu")
        cmtb(["tune", str(start), str(few), "--no-hold-out", "-o", str(tuned)])
        return dev_scores(load_parser(tuned).model, language)
    keys = {}
    if row.words or row.spoilt:
        trees = read_annotated(data_file(language, "model-labelled.conllu"))
        random.Random(0).shuffle(trees)
        chosen = spoilt(first_words(trees, row.words or float("inf")), row.spoilt)
        keys["data"] = str(with_labelled(language, chosen, run.with_suffix(".data")))
    return experiment(language, run, base=str(base), reader={"without": row.without}, **keys)


def measure_once(name: str, language: str, base: Path, runs: Path | None) -> dict[str, float]:
    return result(f"{language}-{name}", runs, functools.partial(measure, name, language, base))


def _is_below(number: int | None, top: int, heads: list[int | None]) -> bool:
    while number and number != top:
        number = heads[number - 1]
    return number == top


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, help="a folder for the trained models")
    parser.add_argument("--base", type=Path, default=BASE, help="default: the shipped one")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--languages", nargs="+", default=LANGUAGES)
    options = parser.parse_args()
    table = []
    for name in options.rows:
        found = [measure_once(name, x, options.base, options.runs) for x in options.languages]
        table.append([name, *(own.get("LAS, first words") for own in found)])
        if any("LAS, glossed" in own for own in found):
            table.append([f"{name}, with glosses", *(own.get("LAS, glossed") for own in found)])
    print_table(["Dev LAS", *options.languages], table)


if __name__ == "__main__":
    main()
