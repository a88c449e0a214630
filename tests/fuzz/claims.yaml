benchmark: demo
sweep: {dtype: [f32, f64], rows: 1e3}
baseline: [tuned, plain]
measure: {cache: warm, precision: 0.5%, budget: 250ms, timeout: 2min, seed: 3, counters: [dram__bytes_read.sum]}
slurm: {partition: gpu, exclusive: true, constraint: [a, b]}
expect:
  - time(tiled, tile=32, block=32x8, grid=4*sms) < abs(time(plain, benchmark=demo) / rows)
  - bank_conflicts(tuned) == 0 or dtype == f64
