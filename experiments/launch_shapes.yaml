name: launch_shapes
description: How many threads it takes to fill the memory system, and how little it matters how they are grouped.
benchmark: memory.access
sweep:
  variant: grid_stride
  n: 2^24
  block: {from: 32, to: 1024, times: 2}
  grid: {from: sms, to: 128*sms, times: 2}
emulator: {n: 2^14, grid: [sms, 4*sms, 16*sms]}
