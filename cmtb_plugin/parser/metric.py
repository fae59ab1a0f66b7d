"""The scores of `cmtb score`, as an AllenNLP metric."""

from collections.abc import Sequence

from allennlp.nn.util import dist_reduce_sum
from allennlp.training.metrics import Metric

from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.evaluation.parse_scores import ATTACHMENT_METRICS, tally


class AttachmentScores(Metric):
    """Fractions, as is usual in AllenNLP. Punctuation is left out."""

    def __init__(self) -> None:
        self.reset()

    def __call__(self, predicted: Sequence[Tree], gold: Sequence[Tree]) -> None:  # type: ignore[override]
        tallies = tally(gold, predicted)
        self._words += dist_reduce_sum(int(tallies["UAS"].gold.sum()))
        for name in self._right:
            self._right[name] += dist_reduce_sum(int(tallies[name].right.sum()))

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = {name: right / self._words for name, right in self._right.items() if self._words}
        if reset:
            self.reset()
        return scores

    def reset(self) -> None:
        self._words, self._right = 0, dict.fromkeys(ATTACHMENT_METRICS, 0)
