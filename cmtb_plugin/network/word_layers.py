"""The layers between a pretrained encoder and the parser."""

import numpy as np
import torch

from cmtb_plugin.parsing.encoder_inputs import GLOSS_BUCKETS, SPELLING_BUCKETS

_SPELLING_DROPOUT = 0.3
"""Of features, so that endings learn to stand in for a word that training has not seen."""
_STATE_DROPOUT = 0.15


class Standardized(torch.nn.Linear):
    """A projection of states whose dimensions are first brought to one size.

    A few of XLM-R's are fifty times the rest, and every step of training would be theirs alone.
    """

    centre: torch.Tensor
    spread: torch.Tensor

    def __init__(self, input_dim: int, output_dim: int) -> None:
        super().__init__(input_dim, output_dim)
        self.register_buffer("centre", torch.zeros(input_dim))
        self.register_buffer("spread", torch.ones(input_dim))

    def fit(self, states: torch.Tensor) -> None:
        self.centre.copy_(states.median(dim=0).values)
        self.spread.copy_(states.std(dim=0) + states.std(dim=0).median())

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        standard = (states - self.centre) / self.spread
        return super().forward(torch.nn.functional.dropout(standard, _STATE_DROPOUT, self.training))


class Spelling(torch.nn.Module):
    """What a language's own words and affixes add to the encoder's reading. It starts at zero."""

    def __init__(self, dimensions: int, output_dim: int) -> None:
        super().__init__()
        self.table = torch.nn.Embedding(SPELLING_BUCKETS, dimensions)
        self.projection = torch.nn.Linear(dimensions, output_dim, bias=False)
        torch.nn.init.zeros_(self.table.weight)

    @torch.no_grad()
    def start_from(self, table: np.ndarray) -> None:
        """Rows that say something already. A table that has learnt is left as it is."""
        if not self.table.weight.any():
            width = min(table.shape[1], self.table.embedding_dim)
            self.table.weight[:, :width] = torch.from_numpy(table[:, :width])
            self.projection.weight[:, :width] = 0

    def forward(self, spellings: torch.Tensor) -> torch.Tensor:
        features = self.table(spellings)  # (sentences, words, features, dimensions)
        if self.training:
            kept = torch.nn.functional.dropout(
                torch.ones_like(features[..., :1]), _SPELLING_DROPOUT
            )
            features = features * kept
        return self.projection(features.sum(dim=2)).float()


class GlossLabels(torch.nn.Module):
    """What the grammatical part of a word's gloss adds, such as ERG or 3SG. It starts at zero."""

    def __init__(self, dimensions: int, output_dim: int) -> None:
        super().__init__()
        self.table = torch.nn.Embedding(GLOSS_BUCKETS, dimensions, padding_idx=0)
        self.projection = torch.nn.Linear(dimensions, output_dim, bias=False)
        torch.nn.init.zeros_(self.table.weight)

    def forward(self, gloss_labels: torch.Tensor) -> torch.Tensor:
        return self.projection(self.table(gloss_labels).sum(dim=2)).float()
