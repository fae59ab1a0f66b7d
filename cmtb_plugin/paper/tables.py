"""The paper's tables, from result files. What has not been run shows as a dash."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.bootstrap import paired_bootstrap
from cmtb_plugin.evaluation.parse_scores import ATTACHMENT_METRICS
from cmtb_plugin.paper import published as paper
from cmtb_plugin.paper.results import (
    JOINED_SYSTEMS,
    MIXED_SYSTEMS,
    SYSTEMS,
    Results,
    Run,
    Seeds,
    Summary,
    group_counts,
    scores,
)

_MISSING = "–"
_CLAIMS = [
    ("src", "delex"), ("partproj", "src"), ("tgt", "src"), ("mix", "src"), ("mix", "tgt"),
    ("src_tgt", "tgt"), ("src_mix", "mix"),
]  # fmt: skip


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


class Findings:
    """The results of one size of network, budget and rule, so that all are comparable."""

    def __init__(self, results: Results) -> None:
        budgets = {(run.size, run.steps or "default") for run in results}
        if len(budgets) > 1:
            found = ", ".join(sorted(f"{size} with {steps} steps" for size, steps in budgets))
            raise CmtbError(f"the runs differ in budget: {found}.\nKeep each in its own folder.")
        ((self.size, self.steps),) = budgets
        self.double_steps = _shared(results, JOINED_SYSTEMS, "double_steps")
        self.rank_all_words = _shared(results, MIXED_SYSTEMS, "rank_all_words")
        self._seeds: dict[Run, list[dict[str, Summary]]] = {}
        for run, splits in results.items():
            kind = Run(
                run.system, run.language, ratio=run.ratio, aligner=run.aligner, without=run.without
            )
            self._seeds.setdefault(kind, []).append(splits)

    def seeds(self, wanted: Run, split: str) -> Seeds:
        return [splits[split] for splits in self._seeds.get(wanted, []) if split in splits]

    def score(self, runs: Sequence[Run], split: str, metric: str) -> str:
        """The mean over runs and seeds, and for one run its deviation over seeds."""
        found = [self.seeds(run, split) for run in runs]
        if not all(found):
            return _MISSING
        values = [scores(seeds, metric) for seeds in found]
        mean = f"{np.mean([own.mean() for own in values]):.2f}"
        return (
            f"{mean} ± {values[0].std(ddof=1):.2f}" if len(values) == 1 < len(values[0]) else mean
        )

    def difference(self, runs: Sequence[Run], baselines: Sequence[Run], split: str) -> str:
        sides = [[self.seeds(run, split) for run in side] for side in (runs, baselines)]
        if runs == baselines or not all(map(all, sides)):
            return _MISSING
        return "{:+.2f} [{:+.2f}, {:+.2f}]".format(*paired_bootstrap(*map(_gains, *sides)))


def _gains(system: Seeds, baseline: Seeds) -> tuple[np.ndarray, np.ndarray]:
    """Groups of sentences are drawn. Seeds are averaged, not drawn."""
    (words, ours), (same, theirs) = (group_counts(side, "LAS_full") for side in (system, baseline))
    if not np.array_equal(words, same):
        raise CmtbError("the runs that are compared were scored on different sentences.")
    return ours.mean(axis=0) - theirs.mean(axis=0), words


def _shared(results: Results, systems: Sequence[str], setting: str) -> bool | None:
    """The setting of all runs of these systems, or None if there is no such run."""
    found = {getattr(run, setting): run for run in results if run.system in systems}
    if len(found) > 1:
        raise CmtbError(
            f"the runs {found[False].name} and {found[True].name} differ in {setting}.\n"
            "Keep each kind in its own folder."
        )
    return next(iter(found), None)


def all_tables(findings: Findings) -> list[Table]:
    sv = paper.DEV_LANGUAGE
    systems = [(SYSTEMS[name], Run(name, sv), paper.TABLE_1.get(name)) for name in SYSTEMS]
    ablations = [
        (f"No {' or '.join(steps)}" if steps else "Mix", Run("mix", sv, without=steps), figures)
        for steps, figures in paper.TABLE_2.items()
    ]
    return [
        _dev_table(findings, "Table 1: corpus mixing", systems, Run("src", sv)),
        _dev_table(findings, "Table 2: ablations", ablations, Run("mix", sv)),
        Table(
            "Table 3: final results on test, UAS / LAS_full, with the paper's below each row",
            ["System", *paper.TEST_LANGUAGES, "Mean"],
            list(_final_results(findings)),
        ),
        Table(
            "Table 3, differences in mean LAS_full",
            ["Systems", "Ours [95% interval]", "Paper"],
            list(_claims(findings)),
        ),
        Table(
            "Table 4: earlier work, test UAS as the paper cites it",
            ["Parser", *paper.TEST_LANGUAGES],
            list(_earlier_work(findings)),
        ),
        Table(
            "Mix and Tgt under each aligner, dev LAS_full",
            ["Aligner"]
            + [
                f"{code} {x}"
                for code in paper.ALIGNER_LANGUAGES
                for x in ("Mix", "Tgt", "Mix − Tgt")
            ],
            list(_aligners(findings)),
        ),
    ]


def _dev_table(
    findings: Findings,
    title: str,
    rows: Sequence[tuple[str, Run, tuple[float, float] | None]],
    baseline: Run,
) -> Table:
    gain = f"LAS_full − {SYSTEMS[baseline.system]} [95% interval]"
    return Table(
        f"{title}, on Swedish dev",
        ["System", "Seeds", *ATTACHMENT_METRICS, gain, "Paper's UAS / LAS_full"],
        [
            [
                name,
                str(len(findings.seeds(run, "dev"))),
                *(findings.score([run], "dev", metric) for metric in ATTACHMENT_METRICS),
                findings.difference([run], [baseline], "dev"),
                _pair(printed) if printed else _MISSING,
            ]
            for name, run, printed in rows
        ],
    )


def _final_results(findings: Findings) -> Iterator[list[str]]:
    for system, printed in paper.TABLE_3.items():
        runs = _on_test_languages(system)
        yield [SYSTEMS[system]] + [
            " / ".join(findings.score(column, "test", metric) for metric in ("UAS", "LAS_full"))
            for column in [*([run] for run in runs), runs]
        ]
        yield ["(paper)", *map(_pair, printed)]


def _claims(findings: Findings) -> Iterator[list[str]]:
    for system, baseline in _CLAIMS:
        yield [
            f"{SYSTEMS[system]} − {SYSTEMS[baseline]}",
            findings.difference(_on_test_languages(system), _on_test_languages(baseline), "test"),
            f"{paper.TABLE_3[system][-1][1] - paper.TABLE_3[baseline][-1][1]:+.2f}",
        ]


def _earlier_work(findings: Findings) -> Iterator[list[str]]:
    ours = [findings.score([run], "test", "UAS") for run in _on_test_languages("src_mix")]
    yield ["cmtb, Src+Mix", *ours]
    for name, figures in paper.TABLE_4.items():
        yield [name, *(f"{figure:.2f}" if figure else _MISSING for figure in figures)]


def _aligners(findings: Findings) -> Iterator[list[str]]:
    for aligner in paper.ALIGNERS:
        row = [aligner or "tree-to-string-clone"]
        for language in paper.ALIGNER_LANGUAGES:
            mix, tgt = ([Run(system, language, aligner=aligner)] for system in ("mix", "tgt"))
            row += [findings.score(runs, "dev", "LAS_full") for runs in (mix, tgt)]
            row.append(findings.difference(mix, tgt, "dev"))
        yield row


def _on_test_languages(system: str) -> list[Run]:
    return [Run(system, language) for language in paper.TEST_LANGUAGES]


def _pair(figures: tuple[float, float]) -> str:
    return "{:.2f} / {:.2f}".format(*figures)
