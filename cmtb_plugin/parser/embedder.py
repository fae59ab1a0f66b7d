"""Words to inputs: cross-lingual vector ⊕ cluster ⊕ spelling."""

import functools
import io
import unicodedata
import zlib
from typing import Any

import numpy as np
import torch
from allennlp.modules import TextFieldEmbedder

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.errors import CmtbError, check_choice
from cmtb_plugin.lexicon.tables import FORMAT_VERSION, Lexicon
from cmtb_plugin.parser.fields import Batch, as_byte_tensor
from cmtb_plugin.parser.messages import CheckedKeys
from cmtb_plugin.storage.bundle import read_bundle, write_bundle

_SPELLING_BUCKETS = 1 << 13


@TextFieldEmbedder.register("cross_lingual")
class CrossLingualEmbedder(CheckedKeys, TextFieldEmbedder):
    """A part with 0 dimensions is left out. The vectors are frozen.

    The lexicon comes from the training reader and is saved with the weights, so any word gets its
    vector and cluster at prediction, with no other file.
    """

    def __init__(
        self,
        vector_dim: int = 50,
        cluster_dim: int = 50,
        clusters: int = 256,
        spelling_dim: int = 0,
    ) -> None:
        super().__init__()
        self._vector_dim, self._cluster_count = vector_dim, clusters
        self._output_dim = vector_dim + cluster_dim + spelling_dim
        self.clusters = torch.nn.Embedding(clusters, cluster_dim) if cluster_dim else None
        self.spelling = None
        if spelling_dim:
            self.spelling = torch.nn.Embedding(_SPELLING_BUCKETS, spelling_dim)
            torch.nn.init.zeros_(self.spelling.weight)
        self.lexicon: Lexicon | None = None

    def get_output_dim(self) -> int:
        return self._output_dim

    def adopt(self, lexicon: Lexicon | None) -> None:
        """Keep the first lexicon that is offered, since the weights are learned for it."""
        if self.lexicon is not None or lexicon is None or not self._needs_lexicon:
            return
        if self._vector_dim not in (0, lexicon.dimensions):
            raise CmtbError(
                f"vector_dim is {self._vector_dim}, but the reader's lexicon has "
                f"{lexicon.dimensions} dimensions."
            )
        if self.clusters is not None and len(lexicon.centroids) > self._cluster_count:
            raise CmtbError(
                f"the embedder has {self._cluster_count} clusters, but the reader's lexicon has "
                f"{len(lexicon.centroids)}."
            )
        self.lexicon = lexicon

    def forward(self, batch: Batch) -> torch.Tensor:  # type: ignore[override]
        """(sentences, words, dimensions)"""
        if not self._output_dim:
            return torch.zeros((*batch.mask.shape, 0), device=batch.device)
        if self._needs_lexicon and self.lexicon is None:
            raise CmtbError("the model uses vectors or clusters, but the reader builds no lexicon.")
        languages = list(self.lexicon.tables) if self.lexicon else [batch.language]
        check_choice("language for this model", batch.language, languages)
        types = batch.word_types(languages)

        def tensor(arrays: Any) -> torch.Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(batch.device)

        parts = []
        if self.lexicon:
            found = [
                self.lexicon.look_up(list(map(lookup_form, words)), language)
                for language, words in types.by_language.items()
            ]
            vectors, clusters = map(tensor, zip(*found, strict=True))
            parts += [vectors] if self._vector_dim else []
            parts += [self.clusters(clusters)] if self.clusters is not None else []
        if self.spelling is not None:
            features = [
                np.array([_spelling_ids(word, language) for word in words])
                for language, words in types.by_language.items()
            ]
            parts.append(self.spelling(tensor(features)).sum(dim=1))
        return torch.nn.functional.embedding(types.places, torch.cat(parts, dim=1))

    def get_extra_state(self) -> torch.Tensor:
        file = io.BytesIO()
        if self.lexicon:
            write_bundle(file, "lexicon", FORMAT_VERSION, self.lexicon.to_bundle())
        return as_byte_tensor(file.getvalue())

    def set_extra_state(self, state: torch.Tensor) -> None:
        if len(state):
            file = io.BytesIO(state.cpu().numpy().tobytes())
            bundle = read_bundle(file, "the model's lexicon", "lexicon", FORMAT_VERSION)
            self.lexicon = Lexicon.from_bundle(bundle)

    @property
    def _needs_lexicon(self) -> bool:
        return bool(self._vector_dim) or self.clusters is not None


@functools.lru_cache(maxsize=20_000)
def _spelling_ids(word: str, language: str) -> tuple[int, ...]:
    """Case and kinds of character, which all languages share, and each language's own endings."""
    categories = [unicodedata.category(letter) for letter in unicodedata.normalize("NFC", word)]
    form = lookup_form(word)
    features = [f"{categories[0]} {sorted(set(categories[1:]))}"]
    features += [f"{language} {length} {form[-length:]}" for length in (1, 2, 3)]
    return tuple(zlib.crc32(feature.encode()) % _SPELLING_BUCKETS for feature in features)
