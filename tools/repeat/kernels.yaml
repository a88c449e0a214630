# 44 cases from 5 to 100 µs, most of them one kernel, for tools/bench-repeat.
sweep:
  - benchmark: memory.access
    variant: grid_stride
    n: [2^18, 2^24]
    block: {from: 128, to: 1024, times: 2}
    grid: [8*sms, 16*sms, 32*sms, auto]
  - {benchmark: transpose, variant: [padded, swizzled, tuned, cublas], rows: 4096, cols: 4096, block: [32x4, 32x8]}
  - {benchmark: reduction.sum, variant: [shuffle, atomic, tuned, cub], n: 2^22, block: [256, 512]}
