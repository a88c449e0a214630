name: product
description: Searches the sizes of memory.reuse's tuned product. The winner's go into plugins/memory/reuse_tilings.cuh.
benchmark:
  name: product
  source: product.cu
  params: {n: 4096}
  knobs: {rows: 64, cols: 64, depth: 8, patch_rows: 4, patch_cols: 4, lane_rows: 4, stages: 2, width_a: 1, width_b: 4, band: 1, blocks: 1, by_cols: 0, teams: 1}
  buffers:
    a: {input: f32, size: n * n}
    b: {input: f32, size: n * n}
    c: {output: f32, size: n * n}
  variants:
    plain: {call: "multiply_plain(a, b, c, n)", threads: n x n, block: 32x8}
    tuned:
      call: multiply_tuned<Tiling<rows, cols, depth, patch_rows, patch_cols, lane_rows, stages, width_a, width_b, band, blocks, by_cols, teams>>(a, b, c, n)
      grid: ceil(n / rows) * ceil(n / cols)
      block: threads
      shared: bytes
  reference: plain
  work: {flops: 2 * n^3}
let:
  threads: teams * rows * cols / (patch_rows * patch_cols)
  bytes: 4 * max(stages * (depth * (rows + cols) + max(32, 4 * depth / width_a)), (teams > 1) * teams * rows * cols)
sweep:
  variant: tuned
  rows: [32, 48, 64, 80, 96, 128, 192, 256]
  cols: [64, 128, 256]
  depth: [8, 16, 32, 64]
  patch_rows: [4, 8, 12, 16, 20]
  patch_cols: [4, 8, 16]
  lane_rows: [2, 4, 8, 16]
  stages: [2, 3, 4]
  width_a: [1, 2, 4]
  band: [1, 4, 8, 16]
  blocks: [1, 2, 3, 4, 5, 6]
  by_cols: [0, 1]
  teams: [1, 2, 4, 8]
where:
  - threads >= 64 and threads <= 512
  - depth % (2 * width_a * teams) == 0 and depth <= 32 * teams
  - rows % (lane_rows * patch_rows) == 0 and cols % (32 / lane_rows * patch_cols) == 0
  - rows * depth % (threads * width_a) == 0 and depth * cols % (threads * width_b) == 0
  # A patch and its operands must fit in the registers, and the stages in shared memory.
  - patch_rows * patch_cols <= 128
  - blocks * threads * (patch_rows * patch_cols + 2 * (patch_rows + patch_cols) + 16) <= 64Ki
  - blocks * bytes <= 224Ki
search: {cases: 600}
emulator: {n: 68}
