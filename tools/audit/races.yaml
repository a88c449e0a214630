sweep:
  - benchmark:
      name: tree_sum
      source: races.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n / 256}}
      variants:
        right: {call: "tree_sum<0>(x, y)", threads: n, block: 256}
        no_first_barrier: {call: "tree_sum<1>(x, y)", threads: n, block: 256}
        warp_barrier_too_soon: {call: "tree_sum<2>(x, y)", threads: n, block: 256}
        lockstep: {call: "lockstep_sum(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: turn_tiles
      source: races.cu
      params: {n: 2^20}
      buffers:
        x: {input: f32, size: n}
        y: {output: f32, size: n, expect: "x[i / 1024 * 1024 + i % 32 * 32 + i % 1024 / 32]"}
      variants:
        right: {call: "turn_tiles<0>(x, y)", grid: n / 1024, block: 32x8}
        no_barrier: {call: "turn_tiles<1>(x, y)", grid: n / 1024, block: 32x8}
  - benchmark:
      name: tiled_weights
      source: races.cu
      params: {n: 2^14}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n}}
      variants:
        right: {call: "tiled_weights<0>(x, y)", threads: n, block: 64}
        no_second_barrier: {call: "tiled_weights<1>(x, y)", threads: n, block: 64}
      reference: right
  - benchmark:
      name: block_scan
      source: races.cu
      params: {n: 2^14}
      buffers: {x: {input: i32, size: n, random: [-99, 99]}, y: {output: i32, size: n}}
      variants:
        right: {call: "block_scan<0>(x, y)", threads: n, block: 64, shared: 256}
        in_place: {call: "block_scan<1>(x, y)", threads: n, block: 64, shared: 256}
      reference: right
  - benchmark:
      name: spread
      source: races.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n}}
      variants:
        right: {call: "spread<0>(x, y)", threads: n, block: 128}
        reuses_parts: {call: "spread<1>(x, y)", threads: n, block: 128}
      reference: right
  - benchmark:
      name: count_digits
      source: races.cu
      params: {n: 2^16}
      buffers: {x: {input: i32, size: n}, y: {output: i32, size: n / 4}}
      variants:
        right: {call: "count_digits<0>(x, y)", threads: n, block: 64}
        counts_before_clearing: {call: "count_digits<1>(x, y)", threads: n, block: 64}
        writes_before_counting: {call: "count_digits<2>(x, y)", threads: n, block: 64}
      reference: right
  - benchmark:
      name: neighbours
      source: races.cu
      params: {n: 2^13}
      buffers:
        x: {input: f32, size: n}
        y: {output: f32, size: n, expect: "x[i / 64 * 64 + (i + 1) % 64] - x[i]"}
      variants:
        right: {call: "neighbours<0>(x, y)", threads: n, block: 64}
        warp_barrier_only: {call: "neighbours<1>(x, y)", threads: n, block: 64}
  - benchmark:
      name: scale_rows
      source: races.cu
      params: {n: 2^18}
      buffers:
        x: {input: f32, size: n}
        y: {output: f32, size: n, expect: "x[i] * x[i / 128 * 128 + 127]"}
      variants:
        right: {call: "scale_rows<0>(x, y, n / 128)", grid: n / 512, block: 128}
        overwrites_scale: {call: "scale_rows<1>(x, y, n / 128)", grid: n / 512, block: 128}
  - benchmark:
      name: staged_reverse
      source: races.cu
      params: {n: 2^16}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "x[i / 128 * 128 + 127 - i % 128]"}}
      variants:
        right: {call: "staged_reverse<0>(x, y)", grid: n / 512, block: 128}
        last_wait_too_short: {call: "staged_reverse<1>(x, y)", grid: n / 512, block: 128}
        waits_for_own_copy_only: {call: "staged_reverse<2>(x, y)", grid: n / 512, block: 128}
        refills_too_soon: {call: "staged_reverse<3>(x, y)", grid: n / 512, block: 128}
  - benchmark:
      name: bitonic
      source: races.cu
      params: {n: 2^13}
      buffers: {x: {input: i32, size: n}, y: {output: i32, size: n}}
      variants:
        right: {call: "bitonic<0>(x, y)", threads: n, block: 64}
        few_barriers: {call: "bitonic<1>(x, y)", threads: n, block: 64}
      reference: right
  - benchmark:
      name: last_adds
      source: races.cu
      params: {n: 2^20}
      buffers:
        x: {input: i32, size: n, random: [-99, 99]}
        parts: {scratch: i32, size: 2 * n}
        arrivals: {scratch: u32, size: n / 256, fill: 0}
        y: {output: i32, size: n, expect: "2 * x[i] + 1"}
      variants:
        right: {call: "last_adds<0>(x, parts, arrivals, y, n)", grid: n / 256 x 2, block: 256}
        no_fence: {call: "last_adds<1>(x, parts, arrivals, y, n)", grid: n / 256 x 2, block: 256}
emulator: {n: 2048}
