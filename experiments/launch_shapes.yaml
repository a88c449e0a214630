name: launch_shapes
description: How many threads it takes to fill the memory system, and how little it matters how they are grouped.
benchmark: memory.access
sweep:
  variant: grid_stride
  n: 2^24
  block: {from: 32, to: 1024, times: 2}
  grid: {from: sms, to: 128*sms, times: 2}
expect:
  - load_efficiency(grid_stride) == 1
  - time(grid_stride, block=32, grid=sms) > 10 * time(grid_stride)
  - abs(time(grid_stride, block=32, grid=8*sms) / time(grid_stride, block=256, grid=sms) - 1) < 0.05
  - time(grid_stride, block=32) > 1.15 * time(grid_stride, block=256)
emulator: {n: 2^14, grid: [sms, 4*sms, 16*sms]}
