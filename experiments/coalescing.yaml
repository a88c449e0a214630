name: coalescing
description: The same vector add, with each warp's addresses in a different pattern.
benchmark: memory.access
sweep:
  n: 2^28
  block: [128, 256, 1024]
  offset: [1, 8, 32]
baseline: sequential
measure: {precision: 0.2%}
expect:
  - load_efficiency(sequential) == 1 and load_efficiency(permuted) == 1
  - load_efficiency(offset, offset=1) == 0.8
  - load_efficiency(offset, offset=8) == 1
  - load_efficiency(strided) == 0.125
  - load_efficiency(broadcast) == 0.825
  - load_requests(broadcast_constant) == load_requests(broadcast) / 2
  - abs(time(permuted) / time(sequential) - 1) < 0.02
  - time(offset, offset=1) < 1.05 * time(sequential)
  - time(strided) > 5 * time(sequential)
  - time(tuned) < time(sequential)
emulator: {n: 4096, block: 32}
