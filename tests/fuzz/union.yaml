name: union
description: "Ranges, zips and merges"
benchmark: demo
sweep:
  - &base {variant: [plain, tiled], rows: [1Ki, 2^4], cols: "min(rows, 7) * 2", block: [32x8, 64], zip: [variant, block]}
  - {<<: *base, tile: {from: 16, to: 32, times: 2}, grid: [auto, {from: sms, to: 2*sms, step: sms}, ceil(sms / 3) x 2]}
  - benchmark: pick
    keep: {from: -0.5, to: 0.5, step: 0.25}
    where: not keep == 0
where: [block.x * block.y <= 1024 and dtype != 'f64', rows % 2 == 0 or variant == tuned]
emulator: {rows: [3, 1 << 2]}
