name: reuse
description: A matrix product that keeps its operands in the caches, in shared memory, and in registers.
benchmark: memory.reuse
sweep:
  n: [1024, 4096]
  block: [8x32, 32x8, 32x32]
  tile: [8, 16, 32]
baseline: naive
expect:
  - load_requests(tiled, tile=16) == load_requests(naive, block=32x8) / 16
  - shared_load_requests(prefetched) == shared_load_requests(tiled, tile=16) / 4
  - time(tiled, tile=32) < time(tiled, tile=8)
  - time(tiled) < time(naive)
  - time(prefetched) < time(tiled) / 2
emulator: {n: 64}
