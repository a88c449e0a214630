"""A problem in KernelBench's form: a model, and the functions that make its arguments and its inputs."""

import torch


class Model(torch.nn.Module):
    """A linear layer, and then SiLU."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(features, features)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = self.linear(x)
        return y * torch.sigmoid(y)


def get_init_inputs() -> list[int]:
    return [256]


def get_inputs(batch: int = 16384) -> list[torch.Tensor]:
    return [torch.randn(batch, 256)]
