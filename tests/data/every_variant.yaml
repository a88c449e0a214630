# Each shipped variant once, at a small and awkward size. tools/sanitize runs it.
sweep:
  - {benchmark: memory.access, n: 5001}
  - {benchmark: memory.banks, n: 1001, stride: 3, reads: 5}
  - {benchmark: memory.latency, bytes: 5000, loads: 101}
  - {benchmark: memory.intensity, n: 5001, flops: 5}
  - {benchmark: memory.reuse, n: 70}
  - {benchmark: transpose, rows: 131, cols: 67}
  - {benchmark: transpose, variant: tuned, rows: [3, 1000, 128], cols: [1001, 5, 70], zip: [rows, cols]}
  - {benchmark: reduction.sum, n: 70001}
  - {benchmark: reduction.divergence, n: 1001, paths: 5, steps: 9}
  - {benchmark: streams.transfer, bytes: 5001, direction: both}
  - {benchmark: streams.pipeline, n: 5001}
  - {benchmark: streams.host_overlap, n: 5001, work: 9}
  - {benchmark: quicksort.scan, n: 70001}
  - {benchmark: quicksort.select, n: 70001}
  - {benchmark: quicksort.sort, n: 5001}
  - {benchmark: quicksort.sort, variant: tuned, n: 70001, keys: [uniform, zipf], ways: 4}
