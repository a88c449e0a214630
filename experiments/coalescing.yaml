name: coalescing
description: The same vector add, with each warp's addresses in a different pattern.
benchmark: memory.access
sweep:
  n: 2^28
  block: 256
  offset: [1, 8, 32]
emulator: {n: 4096}
