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
baseline: cublas
measure: {precision: 0.2%}
expect:
  - store_sectors(read_coalesced) == 8 * store_sectors(copy)
  - load_efficiency(write_coalesced) == 0.125
  - shared_load_wavefronts(tiled) >= 32 * shared_load_requests(tiled)
  - max(bank_conflicts(padded), bank_conflicts(swizzled)) < bank_conflicts(tiled) / 100
  - time(write_coalesced) < time(read_coalesced) / 2
  - abs(time(ldg) / time(write_coalesced) - 1) < 0.02
  - time(padded) < time(tiled)
  - time(tuned) < time(padded)
emulator: {rows: 256}
