"""Words to inputs: cross-lingual vector ⊕ cluster ⊕ spelling."""

import io

import torch

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.tables import FORMAT_VERSION, Lexicon
from cmtb_plugin.network.tensors import Placed, as_byte_tensor, bytes_of, on
from cmtb_plugin.parsing.batch import Arrays, Batch
from cmtb_plugin.parsing.word_inputs import SPELLING_BUCKETS, word_inputs
from cmtb_plugin.storage.bundle import read_bundle, write_bundle


class LexicalEmbedder(Placed):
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
            self.spelling = torch.nn.Embedding(SPELLING_BUCKETS, spelling_dim)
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

    def forward(self, batch: Batch) -> torch.Tensor:
        """(sentences, words, dimensions)"""
        return self.embed(**on(self.device, self.inputs(batch)))

    def inputs(self, batch: Batch) -> Arrays:
        if self._needs_lexicon and self.lexicon is None:
            raise CmtbError("the model uses vectors or clusters, but the reader builds no lexicon.")
        return word_inputs(batch, self.lexicon)

    def embed(
        self,
        types: torch.Tensor,
        spellings: torch.Tensor,
        vectors: torch.Tensor | None = None,
        clusters: torch.Tensor | None = None,
    ) -> torch.Tensor:
        parts = [vectors] if vectors is not None and self._vector_dim else []
        parts += [self.clusters(clusters)] if self.clusters is not None else []
        parts += [self.spelling(spellings).sum(dim=1)] if self.spelling is not None else []
        if not parts:
            return torch.zeros((*types.shape, 0), device=types.device)
        return torch.nn.functional.embedding(types, torch.cat(parts, dim=1))

    def get_extra_state(self) -> torch.Tensor:
        file = io.BytesIO()
        if self.lexicon:
            write_bundle(file, "lexicon", FORMAT_VERSION, self.lexicon.to_bundle())
        return as_byte_tensor(file.getvalue())

    def set_extra_state(self, state: torch.Tensor) -> None:
        if len(state):
            file = io.BytesIO(bytes_of(state))
            bundle = read_bundle(file, "the model's lexicon", "lexicon", FORMAT_VERSION)
            self.lexicon = Lexicon.from_bundle(bundle)

    @property
    def _needs_lexicon(self) -> bool:
        return bool(self._vector_dim) or self.clusters is not None
