# Every key and form of a spec, and every shipped benchmark's defaults. cases.txt has the ids.
name: frozen
description: What a spec of this release may hold.
benchmark: transpose
sweep:
  - &square {variant: [padded, cublas], dtype: [f32, F64], rows: [1e3, 4Ki], cols: rows, block: [32x8, 32 x 16 x 1]}
  - {<<: *square, dtype: f32, rows: [3, 1_001], cols: [1 << 20, "min(rows, 7)"], zip: [rows, cols]}
  - benchmark: memory.access
    variant: [grid_stride, offset]
    n: 16 MiB / 4
    offset: {from: 0, to: 16, step: 8}
    block: {from: 128, to: 2048, times: 4}
    grid: [auto, 64x2, {from: sms, to: 2*sms, times: 2}, ceil(sms / 3) x 2]
    where: [variant == grid_stride or block < 512, not n % 2 == 1]
  - {benchmark: saxpy, a: [0.1, 2, -1e-5, 1 / 3]}
  - {benchmark: example, unroll: [1, 4]}
  - benchmark: memory.access
  - benchmark: memory.banks
  - benchmark: memory.latency
  - benchmark: memory.intensity
  - benchmark: memory.reuse
  - benchmark: transpose
  - benchmark: reduction.sum
  - benchmark: reduction.divergence
  - benchmark: streams.transfer
  - benchmark: streams.pipeline
  - benchmark: streams.host_overlap
  - benchmark: quicksort.scan
  - benchmark: quicksort.select
  - benchmark: quicksort.sort
where: block.x * block.y <= 1024
baseline: [cublas, cub]
measure: {cache: cold, precision: 0.5%, budget: 250ms, timeout: 2min, seed: 7, counters: [dram__bytes_read.sum]}
expect: time(padded, block=32x8) < 2 * time(cublas)
emulator: {rows: 64}
slurm: {partition: gpu, time: "00:30:00", exclusive: true}
