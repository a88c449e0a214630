name: sort
description: Sweeps the sizes of the tuned sort. The winners' go into sizes_for, in plugins/quicksort/sort_tuned.cuh.
plugins: sort.cu
sweep:
  - benchmark: tuning.sort
    dtype: [u32, u64]
    n: &sizes [2^14, 2^16, 2^18, 2^20, 2^22, 2^24, 2^28]
    bucket: &buckets [512, 1024, 2048, 4096]
    row: [16, 32]
    samples: [16, 32]
    room: [0, 1, 1.25, 1.5]
  - {benchmark: tuning.sort_pairs, n: *sizes, bucket: *buckets, samples: [16, 32], room: [1.5, 2, 2.25, 2.6]}
where: n < 2^24 or (bucket >= 2048 and samples == 32)
measure: {drop: 1.2}
emulator: {n: 9001, bucket: 1024, samples: 16, room: [0, 1]}
