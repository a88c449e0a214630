name: transpose
description: From the naive transpose to one that keeps up with cuBLAS, one idea at a time.
benchmark: transpose
sweep:
  - variant: [copy, read_coalesced, write_coalesced, ldg]
    rows: 10000
    cols: rows
    block: [32x8, 32x32]
  - variant: [tiled, padded, swizzled, tuned, cublas, memcpy]
    rows: 10000
    cols: rows
    block: [32x4, 32x8]
measure: {precision: 0.2%}
emulator: {rows: 256}
