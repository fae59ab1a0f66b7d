"""An encoder's layers run on the pieces alone, since padding would cost as much as a piece."""

from collections.abc import Iterable
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

_LAID_OUT_AS_BERT = ("bert", "roberta", "xlm-roberta", "camembert")


def runs_unpadded(config: Any) -> bool:
    positions = getattr(config, "position_embedding_type", "absolute")
    return config.model_type in _LAID_OUT_AS_BERT and positions == "absolute"


def embedded(network: Any, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
    """(all pieces, dimensions), from (windows, pieces)."""
    # RoBERTa counts positions from after its padding's number.
    first = getattr(network.embeddings, "padding_idx", -1) + 1
    positions = (is_piece.cumsum(dim=1) + first - 1)[is_piece][None]
    return network.embeddings(
        inputs_embeds=network.get_input_embeddings()(pieces[is_piece]).float()[None],
        position_ids=positions,
        token_type_ids=torch.zeros_like(positions),
    )[0]


def through(layers: Iterable[Any], states: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
    """(all pieces, dimensions) to the same. Only attention sees them laid out in windows."""
    to_windows = is_piece.flatten().cumsum(dim=0) - 1
    to_pieces = is_piece.flatten().nonzero()[:, 0]
    for layer in layers:
        attention = layer.attention.self
        shape = (*is_piece.shape, attention.num_attention_heads, attention.attention_head_size)
        queries, keys, values = (
            # (windows, attention heads, pieces, dimensions)
            project(states).index_select(0, to_windows).view(shape).transpose(1, 2)
            for project in (attention.query, attention.key, attention.value)
        )
        dropout = attention.dropout.p if layer.training else 0.0
        attended = scaled_dot_product_attention(
            queries, keys, values, is_piece[:, None, None], dropout
        )
        attended = attended.transpose(1, 2).reshape(-1, attention.all_head_size)
        states = layer.attention.output(attended.index_select(0, to_pieces), states)
        states = layer.output(layer.intermediate(states), states)
    return states
