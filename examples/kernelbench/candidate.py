"""A candidate for problem.py, which does SiLU in one Triton kernel."""

import torch
import triton
import triton.language as tl


@triton.jit
def silu(y: tl.tensor, count: int, tile: tl.constexpr) -> None:
    places = tl.program_id(0) * tile + tl.arange(0, tile)
    values = tl.load(y + places, mask=places < count)
    tl.store(y + places, values * tl.sigmoid(values), mask=places < count)


class ModelNew(torch.nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(features, features)

    def forward(self, x: torch.Tensor, tile: int = 1024) -> torch.Tensor:
        y = self.linear(x)
        silu[(triton.cdiv(y.numel(), tile),)](y, y.numel(), tile)
        return y
