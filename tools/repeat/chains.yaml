# Chains of kernels, at sizes that are no powers of two, for tools/bench-repeat.
sweep:
  - {benchmark: quicksort.scan, n: [100_003, 3_000_001, 20_000_003], block: [128, 256]}
  - {benchmark: quicksort.select, n: [250_007, 9_000_011], block: 256}
  - {benchmark: quicksort.sort, variant: [tuned, cub_merge, cub_radix], n: [30_011, 1_500_007]}
  - {benchmark: reduction.sum, variant: [sequential, shuffle, atomic, tuned, cub], n: [70_001, 5_000_011], block: 256}
  - {benchmark: transpose, variant: [padded, tuned, cublas], rows: 3001, cols: 7003}
