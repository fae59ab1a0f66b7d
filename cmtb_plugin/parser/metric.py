"""The scores of `cmtb score`, as an AllenNLP metric."""

from collections.abc import Sequence

import numpy as np
from allennlp.nn.util import dist_reduce_sum
from allennlp.training.metrics import Metric

from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.evaluation.parse_scores import COUNTS, count_correct, scores_of


class AttachmentScores(Metric):
    """Fractions, as is usual in AllenNLP. Punctuation is left out."""

    def __init__(self) -> None:
        self.reset()

    def __call__(self, predicted: Sequence[Tree], gold: Sequence[Tree]) -> None:  # type: ignore[override]
        counts = np.sum(list(map(count_correct, gold, predicted)), axis=0)
        self._counts += [dist_reduce_sum(count) for count in counts.tolist()]

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = scores_of(self._counts).named() if self._counts.any() else {}
        if reset:
            self.reset()
        return {name: scores[name] / 100 for name in ("UAS", "LAS", "LAS_full") if scores}

    def reset(self) -> None:
        self._counts = np.zeros(len(COUNTS), np.int64)
