name: latency
description: The cycles that one load takes, as its data outgrows L1 and then L2. It needs a GPU's clock.
benchmark: memory.latency
sweep:
  - bytes: [1Ki, 16Ki]
  - bytes: {from: 32Ki, to: 512Mi, times: 2}
    variant: global
expect:
  - cycles_per_load(arithmetic) < 8
  - cycles_per_load(shared, bytes=16Ki) < cycles_per_load(global, bytes=16Ki)
  - abs(cycles_per_load(readonly, bytes=16Ki) / cycles_per_load(global, bytes=16Ki) - 1) < 0.05
  - cycles_per_load(constant, bytes=16Ki) > 2 * cycles_per_load(constant, bytes=1Ki)
  - cycles_per_load(global, bytes=4Mi) > 5 * cycles_per_load(global, bytes=16Ki)
  - cycles_per_load(global, bytes=512Mi) > 1.8 * cycles_per_load(global, bytes=4Mi)
