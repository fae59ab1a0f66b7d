"""IBM Model 3, by sil-thot. Each direction gives its best links, so probabilities are 0 or 1."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from cmtb_plugin.alignment.base import Aligner, Alignment, Alignments, swapped
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import CmtbError, check_range, import_optional
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

_DIRECTIONS = ("forward", "reverse")


@dataclass(kw_only=True)
class Ibm3(Aligner):
    """Trained through Models 1 and 2, as by Brown et al. (1993)."""

    name: ClassVar[str] = "ibm3"
    symmetrization: ClassVar[str] = "grow-diag-final-and"

    iterations: int = 5
    models: list[Any] = field(init=False, repr=False, default_factory=list)

    def __post_init__(self) -> None:
        check_range("iterations", self.iterations, 1)

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        self.models = [self._train_direction(pairs), self._train_direction(swapped(pairs))]

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        forward, reverse = map(_best_links, self.models, (pairs, swapped(pairs)))
        return Alignments([Alignment(f, r.T) for f, r in zip(forward, reverse, strict=True)])

    def state(self) -> Bundle:
        """The bytes of sil-thot's own files."""
        state: Bundle = {}
        for direction, model in zip(_DIRECTIONS, self.models, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                if not model.print(f"{folder}/model"):
                    raise CmtbError(f"cannot write IBM Model 3 to {folder}.")
                files = {file.name: np.fromfile(file, np.uint8) for file in Path(folder).iterdir()}
            state |= nest(direction, files)
        return state

    def restore(self, state: Bundle) -> None:
        self.models = [_thot().Ibm3AlignmentModel() for _ in _DIRECTIONS]
        for direction, model in zip(_DIRECTIONS, self.models, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                for name, content in unnest(direction, state).items():
                    content.tofile(Path(folder, Path(name).name))
                if not model.load(f"{folder}/model"):
                    raise CmtbError("sil-thot cannot load the stored IBM Model 3.")

    def _train_direction(self, pairs: Sequence[SentencePair]) -> Any:
        thot = _thot()
        model = thot.Ibm1AlignmentModel()
        for pair in pairs:
            model.add_sentence_pair(_forms(pair.source), _forms(pair.target))
        stages = (None, thot.Ibm2AlignmentModel, thot.Ibm3AlignmentModel)
        for stage in progress(stages, "training ibm3", "models"):
            model = stage(model) if stage else model
            model.start_training()
            for _ in range(self.iterations):
                model.train()
            model.end_training()
        return model


def _thot() -> ModuleType:
    return import_optional("thot.alignment", "Install cmtb-plugin[ibm3].")


def _forms(words: Words) -> list[str]:
    # sil-thot's files put spaces between fields.
    return [lookup_form(word).replace(" ", "\u00a0") for word in words]


def _best_links(model: Any, pairs: Sequence[SentencePair]) -> list[np.ndarray]:
    found = model.get_best_alignments(
        [_forms(pair.source) for pair in pairs], [_forms(pair.target) for pair in pairs]
    )
    return [matrix.to_numpy().astype(np.float32) for _, matrix in found]
