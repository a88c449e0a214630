name: runner_speed
description: 48 cases, to time the runner itself as a whole process.
benchmark: memory.access
sweep:
  variant: grid_stride
  n: 2^24
  block: {from: 32, to: 1024, times: 2}
  grid: {from: 132, to: 16896, times: 2}
emulator: {n: 2^12, grid: [1, 4]}
