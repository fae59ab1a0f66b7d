"""The tables and the plot of benchmarks/tuning.py. A run that was not made is a dash."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.common import print_table

LANGUAGES = ("wo", "mt", "sme", "th", "myv", "hsb", "kk", "kmr")
CURVE_LANGUAGES, CURVE = {"wo": "Wolof", "sme": "North Sami"}, (10, 20, 50, 100)
POOL_LANGUAGES, SEEDS = ("wo", "mt", "th"), (1, 2, 3)

_POINTS = {0: "auto", **{count: f"{count} trees" for count in CURVE}, 200: "auto + tune"}


def report(folder: Path, plot: Path | None) -> None:
    results = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}

    def figure(language: str, run: str, name: str = "LAS") -> Any:
        return results.get(language, {}).get(run, {}).get(name)

    systems = ("auto", "auto + tune", "base + tune", "UDPipe 1")
    rows = [
        [code, figure(code, "auto + tune", "trees"), *(figure(code, run) for run in systems)]
        for code in LANGUAGES
    ]
    print_table(["LAS", "Trees", *systems], [*rows, ["Mean", None, *_means(rows)[1:]]])

    features = ("Features, F1", "Features, recall on its own trees")
    for run in systems[1:3]:
        rows = [[code, *(figure(code, run, name) for name in features)] for code in LANGUAGES]
        print_table([run, *features], rows)

    errors = [(run, f"ECE {column}") for column in ("heads", "labels") for run in systems[:2]]
    rows = [[code, *(figure(code, *error) for error in errors)] for code in LANGUAGES]
    header = [
        "Calibration error",
        "Heads, before",
        "Heads, after",
        "Labels, before",
        "Labels, after",
    ]
    print_table(header, [*rows, ["Mean", *_means(rows)]], 3)

    curves = {code: [figure(code, run) for run in _POINTS.values()] for code in CURVE_LANGUAGES}
    print_table(["Trees", *map(str, _POINTS)], [[code, *curve] for code, curve in curves.items()])

    ways = ("suggest", "random")
    rows = [
        [code, *(_mean([figure(code, f"{way} {seed}") for seed in SEEDS]) for way in ways)]
        for code in POOL_LANGUAGES
    ]
    print_table(["LAS", *ways], [*rows, ["Mean", *_means(rows)]])

    costs = ("words", "CPU seconds")
    rows = [[code, *(figure(code, "auto + tune", name) for name in costs)] for code in LANGUAGES]
    print_table(["Tuning", *costs], rows, 0)
    if plot:
        _draw(curves, plot)


def _mean(values: Sequence[float | None]) -> float | None:
    return None if None in values else mean(values)


def _means(rows: list[list[Any]]) -> list[float | None]:
    return list(map(_mean, list(zip(*rows, strict=True))[1:]))


def _draw(curves: dict[str, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for code, curve in curves.items():
        (line,) = axes.plot(list(_POINTS), curve, marker="o", label=CURVE_LANGUAGES[code])
        axes.axhline(curve[0], color=line.get_color(), linestyle=":", linewidth=1)
    axes.set(xticks=list(_POINTS), xlabel="Corrected trees (dotted: not tuned)", ylabel="LAS")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=120, metadata={"Software": None})
