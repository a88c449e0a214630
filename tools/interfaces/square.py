"""y = x^2 + 1 in Triton and in PyTorch. As a script, it takes n and races the two through the package."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def square_kernel(x: tl.tensor, y: tl.tensor, n: tl.tensor) -> None:
    places = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    values = tl.load(x + places, mask=places < n)
    tl.store(y + places, values * values + 1, mask=places < n)


def with_triton(x: torch.Tensor, warps: int) -> torch.Tensor:
    y = torch.empty_like(x)
    square_kernel[(triton.cdiv(x.numel(), 1024),)](x, y, x.numel(), num_warps=warps)
    return y


def with_torch(x: torch.Tensor) -> torch.Tensor:
    return x * x + 1


if __name__ == "__main__":
    import warpsweep

    run = warpsweep.bench(
        {"torch": with_torch, "triton": with_triton},
        inputs=lambda n: (torch.randn(n, device="cuda"),),
        sweep={"n": [int(sys.argv[1])], "warps": [4, 8, 16]},
    )
    print(run.best(variant="triton"))
