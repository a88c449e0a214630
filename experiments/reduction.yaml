name: reduction
description: From a tree with idle lanes to a sum at the speed of memory.
benchmark: reduction.sum
sweep:
  - {n: 2^28, variant: [divergent, interleaved, sequential, tuned, cub], block: [128, 256, 1024]}
  - {n: 2^28, variant: [shuffle, atomic], block: [128, 256, 1024], grid: [sms, 8*sms, 64*sms]}
baseline: cub
measure: {precision: 0.2%}
expect:
  - active_lanes(divergent, block=256) < active_lanes(sequential, block=256)
  - bank_conflicts(sequential) < bank_conflicts(interleaved) / 20
  - time(interleaved) < time(divergent)
  - time(sequential) < time(interleaved)
  - time(shuffle) < time(sequential) / 2
  - time(shuffle, grid=sms) > 1.3 * time(shuffle, grid=8*sms)
  - time(tuned) < time(shuffle)
emulator: {n: 4096, block: 256, grid: auto}
