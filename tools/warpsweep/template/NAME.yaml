benchmark: NAME
plugins: build  # Or NAME.cu, and `run` builds it with no CMake.
sweep:
  n: 2^24
  unroll: [1, 4]
  block: [64, 256, 1024]
  grid: [auto, 8*sms]
emulator: {n: [1000, 4096]}  # With no GPU, these sizes are used instead.
