name: host_overlap
description: A launch returns at once, so the CPU can work while the kernel runs.
benchmark: streams.host_overlap
sweep:
  work: [1024, 4096]
  block: [128, 512]
  grid: [auto, 16*sms]
baseline: blocking
measure: {precision: 2%, budget: 0.2s}
expect:
  - load_requests(async) == load_requests(blocking)
  - time(async) < 0.8 * time(blocking)
emulator: {n: 2048, work: 2}
