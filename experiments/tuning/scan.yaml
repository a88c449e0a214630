name: scan
description: Sweeps the tiles of the tuned scan and select. The winners' go into TunedScan and TunedSelect, in plugins/quicksort.
plugins: scan.cu
sweep:
  - {benchmark: tuning.scan, n: &n [2^16, 2^20, 2^27], warps: &warps [4, 8, 16], loads: &loads [4, 8, 12, 16]}
  - {benchmark: tuning.select, n: *n, warps: *warps, loads: *loads}
measure: {precision: 0.5%}
emulator: {n: 70001}
