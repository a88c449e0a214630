name: pipeline
description: Cut into chunks, copying in, computing and copying out overlap.
benchmark: streams.pipeline
sweep:
  n: 2^26
  work: [16, 1024]
  streams: [1, 4, 16]
  chunks: [4, 16, 64]
baseline: serial
measure: {precision: 2%, budget: 0.15s}
expect:
  - load_efficiency(depth_first) == 1
  - time(depth_first, streams=4) < time(depth_first, streams=1)
  - time(depth_first) < time(serial)
  - time(depth_first, work=1024) < time(serial, work=1024) / 1.25
  - time(depth_first, work=1024, streams=4, chunks=64) < time(breadth_first, work=1024, streams=4, chunks=64)
emulator: {n: 2048, work: 2}
