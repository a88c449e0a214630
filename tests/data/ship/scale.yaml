benchmark:
  source: scale.cu
  params: {n: 256}
  knobs: {tile: 32}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: "2 * x[i]"}
  variants:
    tiles: {call: "by_tiles<tile>(x, y)", grid: n / tile, block: 32}
    library: {host: "scale_by_library(x, y, n)"}
baseline: library
where: n >= 2 * tile
sweep:
  n: [256, 1024, 4096]
  tile: [32, 64, 128]
