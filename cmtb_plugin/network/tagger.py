"""A tagger that learns from the same trees as the parser, for words that come without tags."""

import torch

from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.network.dropout import drop_dimensions

_LOG_ODDS_OF_A_FEATURE = -4.0
"""Most words lack most features. From even odds, learning that would wreck the layers below."""


class Tagger(torch.nn.Module):
    """`practice` is the share of training sentences whose given tags the parser does not see."""

    def __init__(
        self,
        encoder: torch.nn.Module,
        width: int,
        tags: int,
        features: int,
        dropout: float,
        practice: float,
    ) -> None:
        super().__init__()
        check_range("practice", practice, 0, 1)
        if not tags:
            raise CmtbError("the training trees have no tags in UPOS for the tagger to learn.")
        self.encoder, self.practice, self._dropout = encoder, practice, dropout
        self._projection = torch.nn.Linear(width, tags)
        self._features = torch.nn.Linear(width, features) if features else None
        if self._features is not None:
            torch.nn.init.constant_(self._features.bias, _LOG_ODDS_OF_A_FEATURE)

    def forward(
        self, words: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Scores of tags and of features such as Case=Nom, each (sentences, words, choices)."""
        states = drop_dimensions(self.encoder(words, mask), self._dropout, self.training)
        features = None if self._features is None else self._features(states).float()
        return self._projection(states).float(), features
