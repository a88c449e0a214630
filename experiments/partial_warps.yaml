name: partial_warps
description: A warp costs the same however few of its lanes have a thread.
benchmark: reduction.divergence
sweep:
  variant: by_warp
  paths: 1
  block: {from: 1, to: 64}
expect:
  - active_lanes(by_warp, block=1) == 1 and active_lanes(by_warp, block=32) == 32
  - active_lanes(by_warp, block=33) < 17
  - time(by_warp, block=1) > 25 * time(by_warp, block=32)
  - time(by_warp, block=16) > 1.8 * time(by_warp, block=32)
  - time(by_warp, block=33) > 1.7 * time(by_warp, block=32)
emulator: {n: 1056, steps: 8, block: [1, 16, 32, 33, 64]}
