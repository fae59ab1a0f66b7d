"""Making probabilities say how often the model is right (Guo et al. 2017)."""

from collections.abc import Sequence

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.arcs import Arcs
from cmtb_plugin.parsing.batch import MAX_WORDS
from cmtb_plugin.parsing.batching import batches
from cmtb_plugin.parsing.columns import untagged
from cmtb_plugin.parsing.engine import Engine

_TEMPERATURES = sorted(2 ** (np.arange(-12, 49) / 12), key=lambda value: abs(np.log(value)))
"""From 0.5 to 16. Of two that are equally good, the one nearer to 1 comes first."""
_BINS = 10


class Calibration:
    """Gathers parses of sentences that their model was not trained on.

    A model parses with its own tags, if it can tag. Heads and labels that are _ do not count.
    """

    def __init__(self) -> None:
        self.arcs = 0
        self._head_errors = np.zeros(len(_TEMPERATURES))
        self._parsed: list[tuple[Arcs, np.ndarray]] = []

    def add(self, engine: Engine, gold: Sequence[Sentence], language: str) -> None:
        fitting = [sentence for sentence in gold if 0 < len(sentence) <= MAX_WORDS]
        if engine.inventory.has_tagger:
            fitting = [untagged(sentence, engine.inventory) for sentence in fitting]
        for _, batch in batches(fitting, language):
            arcs = Arcs(engine, batch, engine.score(batch))
            right = _rightness(arcs.heads.tolist(), list(batch.column("heads")))
            self.arcs += int(np.isfinite(right).sum())
            self._head_errors += [
                np.nansum((arcs.head_probabilities(t) - right) ** 2) for t in _TEMPERATURES
            ]
            # The arcs score their labels when first asked, and the next trial changes the weights.
            arcs.label_probabilities(1.0, right)
            self._parsed.append((arcs, _rightness(arcs.labels, list(batch.column("labels")))))

    def temperatures(self) -> tuple[float, float]:
        """Those of arcs and of labels with the least squared error (Brier score), or else 1."""
        arc_temperature = float(_TEMPERATURES[self._head_errors.argmin()])
        label_errors = np.zeros(len(_TEMPERATURES))
        for arcs, right in self._parsed:
            of_heads = arcs.head_probabilities(arc_temperature)
            label_errors += [
                np.nansum((arcs.label_probabilities(t, of_heads) - right) ** 2)
                for t in _TEMPERATURES
            ]
        return arc_temperature, float(_TEMPERATURES[label_errors.argmin()])


def calibration_error(
    probabilities: Sequence[float] | np.ndarray, correct: Sequence[bool] | np.ndarray
) -> float:
    """The expected calibration error: in each tenth of the scale, the gap between the mean
    probability and the share that is correct, weighted by the number of cases there."""
    stated = np.asarray(probabilities, float)
    if not 0 < len(stated) == len(correct):
        raise CmtbError(f"there are {len(stated)} probabilities and {len(correct)} outcomes.")
    bins = np.minimum((stated * _BINS).astype(int), _BINS - 1)
    gaps = np.bincount(bins, stated - np.asarray(correct, float))
    return float(np.abs(gaps).sum() / len(stated))


def _rightness(found: Sequence[object], gold: Sequence[object]) -> np.ndarray:
    """1 or 0 for each word, or NaN where the gold trees do not say."""
    pairs = zip(found, gold, strict=True)
    return np.array([np.nan if true in (None, BLANK) else own == true for own, true in pairs])
