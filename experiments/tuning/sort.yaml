name: sort
description: Sweeps the sizes of the tuned sort. The winners' go into sizes_for, in plugins/quicksort/sort_tuned.cuh.
plugins: sort.cu
benchmark: tuning.sort
sweep:
  dtype: [u32, u64]
  n: [2^14, 2^16, 2^18, 2^20, 2^22, 2^24, 2^28]
  bucket: [512, 1024, 2048, 4096]
  row: [16, 32]
  samples: [16, 32]
  room: [0, 1, 1.25, 1.5]
where: n < 2^24 or (bucket >= 2048 and samples == 32)
measure: {drop: 1.2}
emulator: {n: 9001, bucket: 1024, samples: 16, room: [0, 1]}
