name: transfer
description: Pinned memory lets a copy fill the link, and both its directions at once.
benchmark: streams.transfer
sweep:
  direction: [h2d, d2h, both]
  bytes: [64Ki, 4Mi, 256Mi]
baseline: pageable
measure: {precision: 2%, budget: 0.2s}
expect:
  - time(pinned, bytes=256Mi) < time(pageable, bytes=256Mi) / 1.5
  - bandwidth(pinned, bytes=64Ki) < bandwidth(pinned, bytes=256Mi) / 2
  - time(pinned, bytes=256Mi, direction=both) < time(pinned, bytes=256Mi, direction=h2d) + time(pinned, bytes=256Mi, direction=d2h)
emulator: {bytes: 64Ki}
