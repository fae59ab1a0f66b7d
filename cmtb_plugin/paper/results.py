"""The result of one training run, small enough to keep and rich enough for every table."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.evaluation.parse_scores import ATTACHMENT_METRICS, PUNCTUATION_TAGS, tally
from cmtb_plugin.storage.atomic import text_output

SYSTEMS = {
    "delex": "Delex", "partproj": "PartProj", "src": "Src", "tgt": "Tgt", "src_tgt": "Src+Tgt",
    "mix": "Mix", "src_mix": "Src+Mix",
}  # fmt: skip
MIXED_SYSTEMS = ("mix", "src_mix")
JOINED_SYSTEMS = ("src_tgt", "src_mix")
"""Those that add the source trees to their own, and so have twice as many."""
ARC_LENGTHS = ("root", "1", "2", "3", "4", "5", "6", "7+")

_FORMAT_VERSION = 2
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
    double_steps: bool = False
    """Trained for twice `steps`."""
    rank_all_words: bool = False
    """Mixed by the paper's rule, under which a word without a link can use up a place."""

    @property
    def name(self) -> str:
        parts = [self.language, self.system, self.ratio is not None and f"ratio{self.ratio:g}"]
        parts += [self.aligner or "", *(f"no-{step}" for step in self.without)]
        parts += [self.rank_all_words and "rank-all", self.size]
        budget = [self.steps, self.double_steps and "doubled"]
        return "_".join(map(str, filter(None, [*parts, *budget, f"seed{self.seed}"])))


class Inputs(NamedTuple):
    """Fingerprints of what a run was made from."""

    data: str
    """Of the language's files, and so the same for all its runs."""
    config: str


Summary = dict[str, Any]
Seeds = Sequence[Summary]
"""One system on one language's sentences."""
Results = dict[Run, dict[str, Summary]]
"""For each run, the summaries of "dev" and "test"."""


class Stored(NamedTuple):
    path: Path
    run: Run
    splits: dict[str, Summary]
    inputs: Inputs | None
    """Format 1 has none."""


def summarize(gold: Sequence[Tree], predicted: Sequence[Tree]) -> Summary:
    """Counts without punctuation.

    "groups" holds words and the `ATTACHMENT_METRICS` for every hundredth sentence, from each
    start. "tags" and "lengths" hold gold, predicted and correct arcs, on whole labels.
    """
    tallies = tally(gold, predicted)
    counts = [tallies["UAS"].gold, *(tallies[metric].right for metric in ATTACHMENT_METRICS)]
    starts = range(min(_GROUPS, len(gold)))
    groups = [[int(row[start::_GROUPS].sum()) for start in starts] for row in counts]
    tags: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    lengths = {length: [0, 0, 0] for length in ARC_LENGTHS}
    for truth, found in zip(gold, predicted, strict=True):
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
    return {"groups": groups, "tags": dict(sorted(tags.items())), "lengths": lengths}


def group_counts(seeds: Seeds, metric: str) -> tuple[np.ndarray, np.ndarray]:
    """The words of each group, and for each seed the right ones."""
    groups = np.array([summary["groups"] for summary in seeds])
    return groups[0, 0], groups[:, 1 + ATTACHMENT_METRICS.index(metric)]


def scores(seeds: Seeds, metric: str) -> np.ndarray:
    """Of each seed, in per cent."""
    words, correct = group_counts(seeds, metric)
    return 100 * correct.sum(axis=1) / words.sum()


def f_score(seeds: Seeds, breakdown: str, key: str) -> float:
    gold, predicted, correct = np.sum([summary[breakdown][key] for summary in seeds], axis=0)
    return float(200 * correct / max(gold + predicted, 1))


def result_path(folder: Path, run: Run) -> Path:
    return folder / f"{run.name}.json"


def write_result(
    folder: Path, run: Run, splits: dict[str, Summary], inputs: Inputs | None = None
) -> None:
    content = {
        "version": _FORMAT_VERSION,
        "run": asdict(run),
        "inputs": inputs._asdict() if inputs else None,
        "splits": splits,
    }
    with text_output(result_path(folder, run)) as file:
        print(json.dumps(content, separators=(",", ":")), file=file)


def read_stored(folder: Path) -> list[Stored]:
    return [_read_result(path) for path in sorted(folder.glob("[!.]*.json"))]


def read_results(folder: Path) -> Results:
    """Results that may stand in one table, as far as their files can tell."""
    stored = read_stored(folder)
    if not stored:
        raise CmtbError(f"{folder} holds no result file.\nRun `cmtb experiment` first.")
    first_seen: dict[str, tuple[Path, str]] = {}
    for path, run, _, inputs in stored:
        if inputs:
            other, data = first_seen.setdefault(run.language, (path, inputs.data))
            if data != inputs.data:
                raise CmtbError(
                    f"{other} and {path} were made from different data.\n"
                    "Keep the results of each in their own folder."
                )
    return {result.run: result.splits for result in stored}


def _read_result(path: Path) -> Stored:
    try:
        content = json.loads(path.read_text("utf-8-sig"))
        if content["version"] > _FORMAT_VERSION:
            raise CmtbError(f"{path} has result format {content['version']}.\nUpgrade cmtb.")
        run = Run(**content["run"] | {"without": tuple(content["run"]["without"])})
        inputs = Inputs(**content["inputs"]) if content.get("inputs") else None
        return Stored(path, run, content["splits"], inputs)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CmtbError(
            f"{path} is damaged, or is no result file ({error}).\nRemove it and run it again."
        ) from error
