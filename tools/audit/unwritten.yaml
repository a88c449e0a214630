sweep:
  - benchmark:
      name: sum_of_warps
      source: unwritten.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 256 * n}, y: {output: f32, size: n}}
      variants:
        right: {call: "sum_of_warps<0>(x, y)", grid: n, block: 256}
        adds_all_32: {call: "sum_of_warps<1>(x, y)", grid: n, block: 256}
      reference: right
  - benchmark:
      name: any_positive
      source: unwritten.cu
      params: {n: 2^6}
      buffers: {x: {input: i32, size: 64 * n, random: [-60, 1]}, y: {output: i32, size: n}}
      variants:
        right: {call: "any_positive<0>(x, y)", grid: n, block: 64}
        never_cleared: {call: "any_positive<1>(x, y)", grid: n, block: 64}
      reference: right
  - benchmark:
      name: short_row_max
      source: unwritten.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 100 * n}, y: {output: f32, size: n}}
      variants:
        right: {call: "short_row_max<0>(x, y)", grid: n, block: 128}
        no_padding: {call: "short_row_max<1>(x, y)", grid: n, block: 128}
      reference: right
  - benchmark:
      name: smooth_tiles
      source: unwritten.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 128 * n}, y: {output: f32, size: 128 * n}}
      variants:
        right: {call: "smooth_tiles<0>(x, y)", grid: n, block: 128, shared: 520}
        halo_times_zero: {call: "smooth_tiles<1>(x, y)", grid: n, block: 128, shared: 520}
      reference: right
  - benchmark:
      name: padded_dot
      source: unwritten.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 40 * n}, y: {output: f32, size: n}}
      variants:
        right: {call: "padded_dot<0>(x, y)", grid: n, block: 32}
        one_factor_padded: {call: "padded_dot<1>(x, y)", grid: n, block: 32}
      reference: right
  - benchmark:
      name: differences
      source: unwritten.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 100 * n + 1}, y: {output: f32, size: 100 * n, expect: "x[i + 1] - x[i]"}}
      variants:
        right: {call: "differences(x, y)", grid: n, block: 100, shared: 404}
        one_short: {call: "differences(x, y)", grid: n, block: 100, shared: 400}
emulator: {n: 8}
