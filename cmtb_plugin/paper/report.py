"""Tables and plots as files: report.md, report.tex and one SVG and PDF for each figure."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cmtb_plugin.errors import import_optional
from cmtb_plugin.paper import published as paper
from cmtb_plugin.paper.results import ARC_LENGTHS, SYSTEMS, Results, Run, f_score, scores
from cmtb_plugin.paper.tables import Findings, Table, all_tables
from cmtb_plugin.storage.atomic import atomic_path, text_output

_CURE = "Install cmtb-plugin[report]."
_ANALYSED_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "ADP", "DET")
_LATEX_SIGNS = str.maketrans({"−": "$-$", "–": "--", "±": r"$\pm$"})


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    axis: str
    ticks: list[str]
    series: dict[str, list[float]]
    deviations: list[float] | None = None
    bars: bool = False

    def as_table(self) -> Table:
        rows = [[name, *(f"{v:.2f}" for v in values)] for name, values in self.series.items()]
        return Table(self.title, [self.axis, *self.ticks], rows)


def write_report(results: Results, folder: Path) -> None:
    tabulate = import_optional("tabulate", _CURE).tabulate
    findings = Findings(results)
    plots = list(_plots(findings))
    for plot in plots:
        _draw(plot, folder)
    markdown = [
        "# The code-mixed treebank paper, reproduced",
        f"Written by `cmtb report` from {len(results)} runs of size {findings.size} with "
        f"{findings.steps} steps. Scores are on gold words and tags, without punctuation. "
        "± is the deviation over seeds; intervals are by paired bootstrap over sentence groups.",
        *_method_notes(findings),
    ]
    latex = ["% Needs the booktabs and graphicx packages."]
    pictures = {plot.title: plot.name for plot in plots}
    for table in [*all_tables(findings), *(plot.as_table() for plot in plots)]:
        plain, typeset = (
            tabulate(table.rows, table.header, style, disable_numparse=True)
            for style in ("github", "latex_booktabs")
        )
        markdown += [f"## {table.title}", plain]
        if name := pictures.get(table.title):
            markdown.append(f"![{table.title}]({name}.svg)")
            typeset = rf"\includegraphics[width=\linewidth]{{{name}.pdf}}"
        kind, caption = "figure" if name else "table", table.title.replace("_", r"\_")
        block = [rf"\begin{{{kind}}}", typeset, rf"\caption{{{caption}}}", rf"\end{{{kind}}}"]
        latex.append("\n".join(block).translate(_LATEX_SIGNS))
    for name, blocks in (("report.md", markdown), ("report.tex", latex)):
        with text_output(folder / name) as file:
            print("\n\n".join(blocks), file=file)


def _method_notes(findings: Findings) -> Iterator[str]:
    steps = None if findings.steps == "default" else int(findings.steps)
    if findings.double_steps:
        yield "Src+Tgt and Src+Mix have twice the trees, and were trained for twice the steps."
    elif findings.double_steps is not None and not paper.counts_passes(findings.size, steps):
        yield "Src+Tgt and Src+Mix have twice the trees, and saw each one half as often."
    if findings.rank_all_words:
        yield "Mixing ranks all target words, as the paper does."
    elif findings.rank_all_words is not None:
        yield "Mixing ranks only the target words that have a link, where the paper ranks all."


def _plots(findings: Findings) -> Iterator[Plot]:
    by_ratio = {
        f"{ratio:g}": scores(seeds, "LAS_full")
        for ratio in paper.RATIOS
        if (seeds := findings.seeds(paper.at_ratio(paper.DEV_LANGUAGE, ratio), "dev"))
    }
    if by_ratio:
        yield Plot(
            "figure6",
            "Figure 6: LAS_full by ratio, on Swedish dev",
            "Ratio",
            list(by_ratio),
            {"Mix": [values.mean() for values in by_ratio.values()]},
            [values.std(ddof=len(values) > 1) for values in by_ratio.values()],
        )
    systems = {
        SYSTEMS[system]: seeds
        for system in paper.ANALYSED_SYSTEMS
        if (seeds := findings.seeds(Run(system, paper.ANALYSIS_LANGUAGE), "test"))
    }
    if systems:
        tags = [tag for tag in _ANALYSED_TAGS if tag in next(iter(systems.values()))[0]["tags"]]
        for number, axis, breakdown, keys in (
            (7, "Tag", "tags", tags),
            (8, "Arc length", "lengths", list(ARC_LENGTHS)),
        ):
            yield Plot(
                f"figure{number}",
                f"Figure {number}: labelled F-score by {axis.lower()}, on Spanish test",
                axis,
                keys,
                {name: [f_score(s, breakdown, key) for key in keys] for name, s in systems.items()},
                bars=True,
            )


def _draw(plot: Plot, folder: Path) -> None:
    figure = import_optional("matplotlib.figure", _CURE).Figure((6.4, 3.2), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(plot.ticks))
    width = 0.8 / len(plot.series)
    for index, (name, values) in enumerate(plot.series.items()):
        if plot.bars:
            axes.bar(places - 0.4 + (index + 0.5) * width, values, width, label=name)
        else:
            axes.errorbar(places, values, plot.deviations, marker="o", capsize=3, label=name)
    axes.set(xticks=places, xticklabels=plot.ticks, xlabel=plot.axis)
    axes.set_ylabel("F-score" if plot.bars else "LAS_full")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    for suffix in ("svg", "pdf"):
        with atomic_path(folder / f"{plot.name}.{suffix}") as partial:
            figure.savefig(partial)
