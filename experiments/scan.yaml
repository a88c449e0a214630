name: scan
description: A prefix sum in one pass moves half the bytes of one in three steps.
benchmark: quicksort.scan
sweep:
  n: [2^20, 2^28]
  block: [128, 256, 1024]
baseline: cub
expect:
  - store_sectors(tuned) < 0.55 * store_sectors(hierarchical)
  - time(tuned, n=2^28) < time(hierarchical, n=2^28) / 2
  - peak_fraction(tuned, n=2^28) > 0.8
emulator: {n: 2^14, block: 256}
