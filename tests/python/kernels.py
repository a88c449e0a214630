"""Triton kernels that double `x`, with the slips that people make."""

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def double(y, x, n, TILE: tl.constexpr, MASKS_LOAD: tl.constexpr):
    tl.static_assert(TILE <= 1024, "the tile is too large")
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    values = tl.load(x + i, mask=i < n) if MASKS_LOAD else tl.load(x + i)
    tl.store(y + i, 2 * values, mask=i < n)


def wrapper(x, tile, masks_load=True, kernel=double):
    assert x.is_cuda and x.device == DEVICE
    y = torch.empty(x.shape, device="cuda")
    kernel[(triton.cdiv(x.numel(), tile),)](y, x, x.numel(), tile, masks_load)
    return y


tuned = triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 4)], key=["n"])(double)


@triton.jit
def through_scratch(y, x, scratch, n, TILE: tl.constexpr, HAS_BARRIER: tl.constexpr):
    """Each element passes through memory to another warp."""
    start, i = tl.program_id(0) * TILE, tl.arange(0, TILE)
    tl.store(scratch + start + i, tl.load(x + start + i, mask=start + i < n))
    if HAS_BARRIER:
        tl.debug_barrier()
    mirrored = start + TILE - 1 - i
    tl.store(y + mirrored, 2 * tl.load(scratch + mirrored, volatile=True), mask=mirrored < n)


@triton.jit
def misspelt(y, x, n, TILE: tl.constexpr, MASKS_LOAD: tl.constexpr):
    tl.store(y, tl.lode(x))


@triton.jit
def product(c, a, N: tl.constexpr, TILE: tl.constexpr):
    i, k = tl.arange(0, TILE), tl.arange(0, 128)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, N, 128):
        tile = tl.load(a + i[:, None] * N + start + k[None, :])
        total = tl.dot(tile, tl.trans(tile), total)
    tl.store(c + i[:, None] * TILE + i[None, :], total)


@triton.jit
def double_in_place(y, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(y + i, 2 * tl.load(y + i))


@triton.jit
def double_by_product(y, x, PRECISION: tl.constexpr):
    i = tl.arange(0, 16)
    twice = tl.where(i[:, None] == i[None, :], 2.0, 0.0)
    places = 16 * i[:, None] + i[None, :]
    tl.store(y + places, tl.dot(tl.load(x + places), twice, input_precision=PRECISION))
