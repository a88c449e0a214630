name: vendors
description: Each tuned variant beside CUB's or cuBLAS's, at round sizes and at awkward ones. tools/bench-vendors runs it under both caches.
sweep:
  - benchmark: memory.access
    variant: [tuned, cub]
    n: [2^20, 2^24, 2^28, 3_000_001, 50_000_017, 200_000_033]
  - benchmark: memory.reuse
    variant: [tuned, cublas]
    n: [2048, 4096, 2300, 2501, 3000, 3801]
  - benchmark: transpose
    variant: [tuned, cublas, memcpy]
    rows: [4096, 10000, 16384, 10001, 2^24, 4]
    cols: [4096, 10000, 16384, 10001, 4, 2^24]
    zip: [rows, cols]
  - benchmark: transpose
    variant: [tuned, cublas, memcpy]
    dtype: [f32, f64]
    rows: [3001, 12288]
    cols: [7003, 5000]
    zip: [rows, cols]
  - benchmark: transpose
    variant: [tuned, memcpy]
    dtype: [f16, u8]
    rows: [10000, 10001, 12345]
    cols: [10000, 10001, 8102]
    zip: [rows, cols]
  - benchmark: reduction.sum
    variant: [tuned, cub, cub_streaming]
    n: [2^16, 2^20, 2^24, 2^28, 3_000_001, 50_000_017, 200_000_033]
  - benchmark: quicksort.scan
    variant: [tuned, cub]
    n: [2^16, 2^20, 2^28, 300_007, 3_000_001, 50_000_017, 200_000_033]
  - benchmark: quicksort.select
    variant: [tuned, cub]
    n: [2^16, 2^20, 2^28, 300_007, 3_000_001, 50_000_017, 200_000_033]
  - benchmark: quicksort.sort
    variant: [tuned, cub_merge, cub_radix]
    dtype: [u32, u64, f32]
    n: [2^10, 2^13, 2^16, 2^18, 2^20, 4801, 10_007, 600_011]
  - benchmark: quicksort.sort
    variant: [tuned, cub_merge, cub_radix]
    n: [2^24, 2^28, 3_000_001, 50_000_017, 200_000_033]
  - benchmark: quicksort.sort
    variant: [tuned, cub_merge, cub_radix]
    dtype: u64
    n: 2^28
  - benchmark: quicksort.sort
    variant: tuned
    n: 2^28
    keys: [sorted, reversed, equal, few_unique, zipf, organ_pipe]
  - benchmark: quicksort.sort_pairs
    variant: [tuned, cub_merge, cub_radix]
    n: [2^28, 50_000_017]
  - {benchmark: streams.transfer, variant: pinned, direction: both, bytes: 256Mi}
  - {benchmark: streams.pipeline, variant: [tuned, zero_copy], n: 2^26}
baseline: [cub, cublas, cub_merge]
measure: {precision: 0.2%}
expect:
  - time(cub) / time(tuned) >= 0.97
  - time(cub, benchmark=memory.access, n=2^28) / time(tuned, n=2^28) >= 0.99
  - time(cub, benchmark=reduction.sum, n=2^28) / time(tuned, n=2^28) >= 1
  - n > 2^24 or time(cub, benchmark=reduction.sum) / time(tuned) >= 1.05
  - time(cub, benchmark=quicksort.scan, n=2^28) / time(tuned, n=2^28) >= 1.15
  - time(cub, benchmark=quicksort.select, n=2^28) / time(tuned, n=2^28) >= 1.15
  - time(cublas, benchmark=memory.reuse) / time(tuned) >= 0.88
  - time(cublas, benchmark=transpose, dtype=f32) / time(tuned, dtype=f32) >= 1
  - time(cublas, dtype=f64) / time(tuned, dtype=f64) >= 1
  - time(cublas, dtype=f32, rows=10001) / time(tuned, dtype=f32, rows=10001) >= 1.15
  - time(cub_merge, keys=uniform) / time(tuned, keys=uniform) >= 1
  - n < 2^20 or time(cub_merge, keys=uniform) / time(tuned, keys=uniform) >= 1.3
  - time(cub_merge, keys=uniform, n=2^28) / time(tuned, keys=uniform, n=2^28) >= 2.4
  - time(cub_radix, benchmark=quicksort.sort, keys=uniform) / time(tuned, keys=uniform) >= 1
  - time(cub_radix, dtype=u64, n=2^28) / time(tuned, dtype=u64, n=2^28) >= 1.6
  - time(tuned, keys=uniform, n=2^28) / time(tuned, n=2^28) >= 0.67
emulator: {n: 129, rows: 33, cols: 65, bytes: 1025}
