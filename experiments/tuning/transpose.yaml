name: transpose
description: Sweeps the tiles of the tuned transpose. The winners' go into launch_tuned, in plugins/transpose/tuned.cuh.
benchmark:
  name: tuned_transpose
  source: ../../plugins/transpose/tuned.cuh
  flags: [-std=c++20]
  params: {dtype: f32, run: 4, n: 10000}  # A run is the elements in 16 bytes.
  knobs: {tall: 64, wide: 64, threads: 512, edge: 16}
  buffers:
    in: {input: dtype, size: n * n}
    out: {output: dtype, size: n * n, expect: "in[i % n * n + i / n]"}
  variants:
    tuned:
      call: transpose::tuned<dtype, tall, wide, threads, edge>(in, out, n, n, ceil((n + edge) / tall))
      grid: ceil((n + edge) / tall) * ceil(n / wide)
      block: threads
    staged:
      call: transpose::staged<transpose::Staging<dtype, tall, wide, threads>>(in, out, n, n, ceil((n + 2 * run) / tall))
      grid: ceil((n + 2 * run) / tall) * ceil(n / wide)
      block: threads
      shared: bytes
let:
  bytes: (2 * run + tall) * (wide / run + 1) * 16 + (2 + tall / run) * 16
  cols_at_once: threads * run / tall
sweep:
  - {variant: tuned, n: &n [10000, 10001], tall: [64, 128], wide: [32, 64], threads: [256, 512], edge: [0, 8, 16]}
  - {variant: staged, n: *n, dtype: [f16, u8], run: [8, 16], zip: [dtype, run], tall: [64, 128, 256], wide: [128, 256, 512], threads: [256, 512]}
where:
  - variant != tuned or (edge + tall) % (threads / wide) == 0
  - variant != staged or (tall % (8 * run) == 0 and cols_at_once % (2 * run) == 0 and wide % cols_at_once == 0 and bytes <= 64Ki)
measure: {precision: 0.2%}
emulator: {n: 301, tall: 128, threads: 256, edge: 16}
