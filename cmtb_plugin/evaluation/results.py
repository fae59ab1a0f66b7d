"""The result of one training run, small enough to keep and rich enough for every table."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.parse_scores import PUNCTUATION_TAGS, count_correct
from cmtb_plugin.storage.atomic import text_output

SYSTEMS = {
    "delex": "Delex", "partproj": "PartProj", "src": "Src", "tgt": "Tgt", "src_tgt": "Src+Tgt",
    "mix": "Mix", "src_mix": "Src+Mix",
}  # fmt: skip
METRICS = ("UAS", "LAS", "LAS_full")
ARC_LENGTHS = ("root", "1", "2", "3", "4", "5", "6", "7+")

_FORMAT_VERSION = 1
_GROUPS = 100


@dataclass(frozen=True)
class Run:
    """None stands for what the library of configs has by default."""

    system: str
    language: str
    seed: int = 1
    ratio: float | None = None
    aligner: str | None = None
    without: tuple[str, ...] = ()
    """Steps of code mixing that are switched off."""
    size: str = "laptop"
    steps: int | None = None

    @property
    def name(self) -> str:
        parts = [self.language, self.system, self.ratio is not None and f"ratio{self.ratio:g}"]
        parts += [self.aligner or "", *(f"no-{step}" for step in self.without), self.size]
        return "_".join(map(str, filter(None, [*parts, self.steps, f"seed{self.seed}"])))


Summary = dict[str, Any]
Results = dict[Run, dict[str, Summary]]
"""For each run, the summaries of "dev" and "test"."""


def summarize(gold: Sequence[Tree], predicted: Sequence[Tree]) -> Summary:
    """Counts without punctuation.

    "groups" holds words and the `METRICS` for every hundredth sentence, from each start. "tags"
    and "lengths" hold gold, predicted and correct arcs, on whole labels.
    """
    groups = np.zeros((1 + len(METRICS), min(_GROUPS, len(gold))), int)
    tags: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    lengths = {length: [0, 0, 0] for length in ARC_LENGTHS}
    for index, (truth, found) in enumerate(zip(gold, predicted, strict=True)):
        groups[:, index % _GROUPS] += count_correct(truth, found)[: len(groups)]
        for word, tag in enumerate(truth.tags):
            if tag not in PUNCTUATION_TAGS:
                head, found_head = truth.heads[word], found.heads[word]
                is_correct = head == found_head and truth.labels[word] == found.labels[word]
                for column, (arc, count) in enumerate(
                    [(head, 1), (found_head, 1), (head, is_correct)]
                ):
                    length = min(abs(arc - word - 1), len(ARC_LENGTHS) - 1) if arc else 0
                    lengths[ARC_LENGTHS[length]][column] += count
                    tags[tag][column] += count
    return {"groups": groups.tolist(), "tags": dict(sorted(tags.items())), "lengths": lengths}


def result_path(folder: Path, run: Run) -> Path:
    return folder / f"{run.name}.json"


def write_result(folder: Path, run: Run, splits: dict[str, Summary]) -> None:
    content = {"version": _FORMAT_VERSION, "run": asdict(run), "splits": splits}
    with text_output(result_path(folder, run)) as file:
        print(json.dumps(content, separators=(",", ":")), file=file)


def read_results(folder: Path) -> Results:
    results = {}
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            content = json.loads(path.read_text("utf-8-sig"))
            if content["version"] > _FORMAT_VERSION:
                raise CmtbError(f"{path} has result format {content['version']}.\nUpgrade cmtb.")
            run = Run(**content["run"] | {"without": tuple(content["run"]["without"])})
            results[run] = content["splits"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CmtbError(
                f"{path} is damaged, or is no result file ({error}).\nRemove it and run it again."
            ) from error
    if not results:
        raise CmtbError(f"{folder} holds no result file.\nRun `cmtb experiment` first.")
    return results
