"""The experiments of Zhang, Zhang and Fu (2019), and the figures that they print: (UAS, LAS)."""

from dataclasses import replace

from cmtb_plugin.paper.results import JOINED_SYSTEMS, MIXED_SYSTEMS, SYSTEMS, Run

DEV_LANGUAGE = "sv"
ANALYSIS_LANGUAGE = "es"
TEST_LANGUAGES = ("de", "es", "fr", "it", "pt")
ANALYSED_SYSTEMS = ("src", "tgt", "mix")
RATIOS = tuple(tenths / 10 for tenths in range(11))

# The paper has no such experiment. None is the default, tree-to-string-clone.
ALIGNERS = ("ibm1", "ibm2", "hmm", None, "encoder")
ALIGNER_LANGUAGES = ("sv", "fr")

TABLE_1 = {
    "src": (79.52, 69.54), "tgt": (79.34, 69.96), "mix": (80.33, 71.29),
    "src_tgt": (80.12, 71.16), "src_mix": (80.91, 71.73),
}  # fmt: skip

TABLE_2: dict[tuple[str, ...], tuple[float, float]] = {
    (): (80.33, 71.29),
    ("reorder",): (79.79, 70.47),
    ("delete",): (79.82, 70.64),
    ("delete", "reorder"): (79.46, 69.59),
}

# For the TEST_LANGUAGES in order, and their mean.
TABLE_3 = {
    "delex": [
        (64.10, 53.77), (71.53, 63.33), (75.13, 67.26),
        (77.71, 69.27), (74.03, 67.70), (72.50, 64.27),
    ],
    "partproj": [
        (69.90, 61.28), (75.81, 66.83), (75.54, 67.63),
        (77.71, 69.27), (79.44, 71.30), (75.68, 67.26),
    ],
    "src": [
        (66.87, 57.46), (75.63, 65.85), (78.13, 70.63),
        (81.11, 72.83), (77.37, 69.36), (75.82, 67.23),
    ],
    "tgt": [
        (70.84, 62.30), (76.49, 67.39), (76.91, 69.39),
        (79.30, 71.65), (78.32, 70.67), (76.37, 68.28),
    ],
    "src_tgt": [
        (72.41, 63.74), (77.00, 67.95), (78.75, 71.17),
        (81.56, 74.09), (79.73, 71.84), (77.89, 69.76),
    ],
    "mix": [
        (71.41, 63.46), (81.18, 71.80), (83.20, 76.32),
        (85.30, 77.43), (83.54, 75.34), (80.93, 72.87),
    ],
    "src_mix": [
        (72.78, 64.38), (81.44, 71.66), (83.77, 76.48),
        (86.13, 78.38), (84.05, 75.89), (81.63, 73.36),
    ],
}  # fmt: skip

# UAS alone, as the paper cites it.
TABLE_4: dict[str, list[float | None]] = {
    "Zhang et al. 2019, Src+Mix": [72.78, 81.44, 83.77, 86.13, 84.05],
    "Guo et al. 2015": [60.35, 71.90, 72.93, None, None],
    "Guo et al. 2016": [65.01, 79.00, 77.69, 78.49, 81.86],
    "Tiedemann and Agić 2016": [75.27, 76.85, 79.21, None, None],
    "Ma and Xia 2014": [74.30, 75.53, 70.14, 77.74, 76.65],
    "Rasooli and Collins 2015": [79.68, 80.86, 82.72, 83.67, 82.07],
    "Lacroix et al. 2016": [75.99, 78.94, 80.80, 79.39, None],
    "Rasooli and Collins 2017": [82.1, 82.6, 83.9, 84.4, 84.6],
}


def at_ratio(language: str, ratio: float) -> Run:
    """Three of the ratios are systems in their own right, and need no run of their own."""
    system = {0: "src", 0.7: "mix", 1: "tgt"}.get(ratio)
    return Run(system, language) if system else Run("mix", language, ratio=ratio)


def counts_passes(size: str, steps: int | None) -> bool:
    """The paper's own budget is 50 passes, however many trees a system has."""
    return size == "paper" and steps is None


def by_the_paper(run: Run, size: str, steps: int | None) -> Run:
    """With the paper's rule for ranking words, and the same passes for every system."""
    return replace(
        run,
        size=size,
        steps=steps,
        double_steps=run.system in JOINED_SYSTEMS and not counts_passes(size, steps),
        rank_all_words=run.system in MIXED_SYSTEMS,
    )


def dev_runs() -> list[Run]:
    """Of Tables 1 and 2 and Figure 6."""
    runs = [Run(system, DEV_LANGUAGE) for system in SYSTEMS]
    runs += [Run("mix", DEV_LANGUAGE, without=steps) for steps in TABLE_2]
    return runs + [at_ratio(DEV_LANGUAGE, ratio) for ratio in RATIOS]


def other_runs() -> list[Run]:
    """Of Tables 3 and 4, Figures 7 and 8, and the table of aligners."""
    return [Run(system, language) for system in SYSTEMS for language in TEST_LANGUAGES] + [
        Run(system, language, aligner=aligner)
        for aligner in ALIGNERS
        for system in ("mix", "tgt")
        for language in ALIGNER_LANGUAGES
    ]
