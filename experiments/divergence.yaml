name: divergence
description: A warp runs each of its lanes' branches in turn. Different warps may branch for free.
benchmark: reduction.divergence
sweep:
  paths: [1, 2, 4, 8, 16, 32]
  block: [128, 512]
baseline: by_warp
expect:
  - active_lanes(by_warp) == 32
  - active_lanes(by_lane) < 1.5 * 32 / paths
  - time(by_lane) > 0.85 * paths * time(by_warp)
  - time(by_warp, paths=32) < 1.1 * time(by_warp, paths=1)
emulator: {n: 256, steps: 256, block: 128}
