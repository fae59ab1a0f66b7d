"""An encoder's table of pieces in 8 bits a number. In 16, LaBSE's would take 770 MB."""

import torch

_ROWS_AT_A_TIME = 1024
"""So few that no second copy of the table is ever in memory."""


class RoundedTable(torch.nn.Module):
    """Each row has a step of its own. It is made unset, and is never trained."""

    def __init__(self, pieces: int, width: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.empty(pieces, width, dtype=torch.int8), False)
        self.steps = torch.nn.Parameter(torch.empty(pieces, 1), False)

    @classmethod
    @torch.no_grad()
    def of(cls, vectors: torch.Tensor) -> "RoundedTable":
        table = cls(*vectors.shape)
        parts = (own.split(_ROWS_AT_A_TIME) for own in (vectors, table.weight, table.steps))
        for rows, rounded, steps in zip(*parts, strict=True):
            steps.copy_(rows.abs().amax(dim=1, keepdim=True) / 127 + 1e-12)
            rounded.copy_((rows / steps).round_())
        return table

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        return self.weight[pieces] * self.steps[pieces]
