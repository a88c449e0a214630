"""A bf16 product in Triton: c = a @ b.T, where the tiles divide the sides."""

import torch
import triton
import triton.language as tl

BAND = tl.constexpr(8)  # Neighbouring programs cover so many rows of tiles, and so share their loads in L2.


@triton.jit
def product_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    n: int,
    k: int,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
) -> None:
    band, place = tl.program_id(0) // (BAND * (n // tile_n)), tl.program_id(0) % (BAND * (n // tile_n))
    rows = (band * BAND + place % BAND) * tile_m + tl.arange(0, tile_m)
    columns = place // BAND * tile_n + tl.arange(0, tile_n)
    depths = tl.arange(0, tile_k)
    a_tile = a + rows[:, None] * k + depths[None, :]
    b_tile = b + columns[None, :] * k + depths[:, None]
    sums = tl.zeros((tile_m, tile_n), tl.float32)
    for _ in range(0, k, tile_k):
        sums = tl.dot(tl.load(a_tile), tl.load(b_tile), sums)
        a_tile += tile_k
        b_tile += tile_k
    tl.store(c + rows[:, None] * n + columns[None, :], sums.to(tl.bfloat16))


def product(a: torch.Tensor, b: torch.Tensor, **config: int) -> torch.Tensor:
    (m, k), n = a.shape, b.shape[0]
    c = torch.empty((m, n), dtype=a.dtype, device=a.device)
    product_kernel[(m // config["tile_m"] * (n // config["tile_n"]),)](a, b, c, n, k, **config)
    return c
