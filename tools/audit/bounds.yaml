sweep:
  - benchmark:
      name: running_min
      source: bounds.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "min(x[i], x[min(i + 1, n - 1)])"}}
      variants:
        right: {call: "running_min<0>(x, y, n)"}
        one_past_the_end: {call: "running_min<1>(x, y, n)"}
  - benchmark:
      name: backward_difference
      source: bounds.cu
      params: {n: 1000003}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "i > 0 ? x[i] - x[i - 1] : x[i]"}}
      variants:
        right: {call: "backward_difference<0>(x, y, n)"}
        one_before_the_start: {call: "backward_difference<1>(x, y, n)"}
  - benchmark:
      name: double_by_fours
      source: bounds.cu
      params: {n: 1000003}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "2 * x[i]"}}
      variants:
        right: {call: "double_by_fours<0>(x, y, n)", threads: n / 4}
        whole_last_vector: {call: "double_by_fours<1>(x, y, n)", threads: n / 4}
  - benchmark:
      name: prefetching
      source: bounds.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "x[i] * x[i]"}}
      variants:
        right: {call: "prefetching<0>(x, y, n)", grid: 32, block: 256}
        one_trip_too_far: {call: "prefetching<1>(x, y, n)", grid: 32, block: 256}
  - benchmark:
      name: through_a_tile
      source: bounds.cu
      params: {n: 500000}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "x[i] + x[i / 256 * 256]"}}
      variants:
        right: {call: "through_a_tile<0>(x, y, n)", block: 256}
        loads_whole_tile: {call: "through_a_tile<1>(x, y, n)", block: 256}
  - benchmark:
      name: row_sums
      source: bounds.cu
      params: {n: 10001}
      buffers: {x: {input: f32, size: 64 * n}, y: {output: f32, size: n}}
      variants:
        right: {call: "row_sums<0>(x, y, n)", threads: 32 * n, block: 32x8}
        reads_missing_rows: {call: "row_sums<1>(x, y, n)", threads: 32 * n, block: 32x8}
      reference: right
  - benchmark:
      name: run_lengths
      source: bounds.cu
      params: {n: 300007}
      buffers: {x: {input: i32, size: n, random: [0, 3]}, y: {output: i32, size: n}}
      variants:
        right: {call: "run_lengths<0>(x, y, n)"}
        no_end_to_the_run: {call: "run_lengths<1>(x, y, n)"}
      reference: right
emulator: {n: 1001}
