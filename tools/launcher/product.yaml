benchmark:
  source: product.cu
  params: {n: 256}
  knobs: {tile: 32, each: 2}
  buffers:
    a: {input: f32, size: n * n}
    b: {input: f32, size: n * n}
    c: {output: f32, size: n * n}
  variants:
    plain: {call: "product_plain(a, b, c, n)", threads: n x n, block: 32x8}
    tiled: {call: "product<tile, each>(a, b, c, n)", grid: n / tile x n / tile, block: tile / each x tile / each}
  reference: plain
  work: {flops: 2 * n^3}
emulator: {n: 128}
where: tile / each >= 8 and tile / each <= 32
sweep:
  variant: tiled
  n: [256, 512, 768, 1024, 1536, 2048, 3072, 4096]
  tile: [32, 64, 128]
  each: [1, 2, 4, 8]
