name: roofline
description: Arithmetic is free until there is enough of it to outlast the loads.
benchmark: memory.intensity
sweep:
  n: 2^26
  flops: {from: 2, to: 2048, times: 2}
  block: [128, 512]
  grid: [auto, 16*sms]
expect:
  - load_sectors(fma) == n / 8
  - time(fma, flops=32) < 1.05 * time(fma, flops=2)
  - peak_fraction(fma, flops=32) > 0.8
  - time(fma, flops=2048) > 1.85 * time(fma, flops=1024)
emulator: {n: 2048, flops: [2, 32], grid: [auto, 1]}
