"""What is known of the treebanks of Universal Dependencies."""

import csv
from pathlib import Path

UD_RELEASE = "2.16"

# GitHub limits the size of a file, so these repositories have `train-a`, `train-b` and so on.
# Each list is one way in which some release cuts the treebank, the latest first.
TRAIN_PARTS = {
    "UD_Czech-PDT": ["ca ct la lt ma mt va".split(), "c l m v".split()],
    "UD_Czech-PDTC": ["ca ct ft la lt ma mt st va wt0 wt1 wt2".split()],
    "UD_German-HDT": ["a-1 a-2 b-1 b-2".split(), "a b".split()],
    "UD_Russian-SynTagRus": ["a b c".split()],
    "UD_Russian-Taiga": ["a b c d e".split()],
}


def default_sources() -> dict[str, str]:
    """A treebank with training trees for each of many languages, and its licence."""
    with Path(__file__).with_name("source_treebanks.tsv").open(encoding="utf-8") as file:
        return {row["name"]: row["licence"] for row in csv.DictReader(file, delimiter="\t")}
