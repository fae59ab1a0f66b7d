"""Dropout with one mask for a whole sentence, or for a whole word."""

import torch
from torch.nn.functional import dropout


def drop_dimensions(states: torch.Tensor, share: float, training: bool) -> torch.Tensor:
    """The same dimensions in all words of a sentence (Gal and Ghahramani 2016)."""
    if not (training and share):
        return states
    return states * dropout(states.new_ones((len(states), 1, states.shape[2])), share)


def drop_words(states: torch.Tensor, share: float, training: bool) -> torch.Tensor:
    if not (training and share):
        return states
    return states * dropout(torch.ones_like(states[:, :, :1]), share)
