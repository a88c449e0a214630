name: sort
description: Three quicksorts beside CUB's sorts, on keys that make a careless one quadratic.
benchmark: quicksort.sort
sweep:
  n: 2^24
  keys: [uniform, sorted, reversed, equal, few_unique, zipf, organ_pipe]
  block: [128, 512]
baseline: cub_merge
measure: {precision: 2%, budget: 0.2s}
expect:
  - store_sectors(tuned) < store_sectors(flag_scan_scatter) / 5
  - time(tuned) < time(cub_merge)
  - time(tuned, keys=uniform) < time(flag_scan_scatter, keys=uniform) / 10
  - time(flag_scan_scatter) < 1.5 * time(flag_scan_scatter, keys=uniform)
  - time(recursive) < 5 * time(recursive, keys=uniform)
  - time(tuned) < 1.5 * time(tuned, keys=uniform)
emulator: {n: 8200, keys: uniform, block: 128}
