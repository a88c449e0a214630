name: add
description: Sweeps the block of memory.access's tuned add. The winner's goes into run_tuned, in plugins/memory/access.cuh.
benchmark:
  name: packed_add
  source: ../../plugins/memory/access_tuned.cuh
  flags: [-std=c++20]
  params: {n: 2^20}
  knobs: {size: 384}
  buffers:
    a: {input: f32, size: n}
    b: {input: f32, size: n}
    sum: {output: f32, size: n, expect: "a[i] + b[i]"}
  variants:
    tuned: {call: "memory::add_tuned<float, size>(a, b, sum, n)", threads: ceil(n / 4), block: size}
sweep:
  n: [2^20, 2^24, 2^28]
  size: [128, 192, 256, 384, 512, 1024]
measure: {precision: 0.2%}
emulator: {n: 5001}
