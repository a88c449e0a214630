name: select
description: Flag, scan and scatter, as three steps and fused into one.
benchmark: quicksort.select
sweep:
  n: 2^28
  keep: [0.01, 0.5, 1]
  block: [128, 256, 1024]
baseline: cub
expect:
  - store_sectors(tuned) < store_sectors(flag_scan_scatter) / 3
  - time(tuned) < time(flag_scan_scatter) / 4
  - time(tuned, keep=0.01) < time(tuned, keep=1) / 1.3
emulator: {n: 2^14, block: 256}
