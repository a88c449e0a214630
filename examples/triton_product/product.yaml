# 48 configurations of a Triton product, against PyTorch's, which is cuBLAS.
benchmark:
  source: product.py
  params: {n: 4096}
  knobs: {tile_m: 128, tile_n: 128, tile_k: 64, stages: 3, warps: 4}
  buffers:
    a: {input: bf16, shape: [n, n]}
    b: {input: bf16, shape: [n, n]}
    c: {output: bf16, shape: [n, n]}
  variants:
    torch: {python: "a @ b.T"}
    triton: {python: "product(a, b, tile_m=tile_m, tile_n=tile_n, tile_k=tile_k, num_stages=stages, num_warps=warps)"}
  reference: torch
  work: {flops: 2 * n^3}
sweep: {tile_m: [64, 128], tile_n: [64, 128, 256], tile_k: [32, 64], stages: [3, 4], warps: [4, 8]}
baseline: torch
