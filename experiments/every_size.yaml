name: every_size
description: The tuned product and the sort of pairs, beside cuBLAS and CUB, at many sizes. Both choose their path by size.
sweep:
  - benchmark: memory.reuse
    variant: [tuned, cublas]
    n: [{from: 256, to: 4096, step: 30}, {from: 257, to: 4096, step: 54}]
  - benchmark: quicksort.sort_pairs
    variant: [tuned, cub_radix]
    n: [2^20, 1_300_021, 2^21, 3_000_001, 2^22, 2^23, 11_000_003, 2^24, 20_000_003, 2^25, 2^26, 2^27, 150_000_001, 2^28]
baseline: [cublas, cub_radix]
expect:
  - time(cublas) / time(tuned) >= 0.88
  - time(cub_radix) / time(tuned) >= 0.95
emulator: {n: 129}
