"""A quick model: a copy of the base's upper layers that shares its frozen encoder."""

import contextlib
import copy
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.network.fitting import fit
from cmtb_plugin.parser.fields import SentenceField
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballot
from cmtb_plugin.voting.models import ballots_of
from cmtb_plugin.voting.training_set import Example

_SPELLING_DIM = 64
_SPELLING_RATE = 1e-2
"""Each row of the table is met in few steps."""


class QuickModel:
    def __init__(self, name: str, model: CrossLingualParser) -> None:
        embedder = model.text_field_embedder
        shared = model.vocab, embedder.network, embedder.description, embedder.reader
        self._name = name
        self._model = copy.deepcopy(model, {id(own): own for own in shared})

    @classmethod
    def from_base(
        cls,
        base: CrossLingualParser,
        name: str,
        language: str,
        view: View,
        spelling: np.ndarray | None,
        encoder: bool,
    ) -> "QuickModel":
        quick = cls(name, base)
        quick._model.language, embedder = language, quick._model.text_field_embedder
        with quick._working():
            embedder.add_spelling(_SPELLING_DIM)
        embedder.adopt(view)
        embedder.reads_encoder = encoder
        embedder.network.requires_grad_(False)
        if spelling is not None:
            embedder.spelling.start_from(spelling)
        return quick

    def copy(self) -> "QuickModel":
        return QuickModel(self._name, self._model)

    def learn(
        self,
        examples: Sequence[Example],
        *,
        steps: int,
        batch_words: int,
        rate: float,
        kept: float = 0.0,
    ) -> None:
        model = self._model.train()
        fields = [SentenceField(sentence, weights) for sentence, weights, _ in examples]
        model.text_field_embedder.network.eval()
        with self._working(), model.text_field_embedder.teaching():
            fit(
                model, lambda batch: model(batch)["loss"], fields, f"quick model ({self._name})",
                steps=steps, batch_words=batch_words, rate=rate, spelling_rate=_SPELLING_RATE,
                kept=kept,
            )  # fmt: skip
        model.eval()

    def vote(self, sentences: Sequence[Sentence]) -> list[Ballot]:
        with self._model.text_field_embedder.teaching():
            return ballots_of(self._model, sentences, self._model.language, self._name)

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        """With random numbers of its own, so that whether the cache is warm changes no result."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(zlib.crc32(self._name.encode()))
            yield
