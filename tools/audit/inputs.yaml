sweep:
  - benchmark:
      name: softmax
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: 32 * n}, y: {output: f32, size: 32 * n}}
      variants:
        right: {call: "softmax<0>(x, y)", threads: n, block: 256}
        no_maximum: {call: "softmax<1>(x, y)", threads: n, block: 256}
        maximum_starts_at_0: {call: "softmax<2>(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: softplus
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "log1p(exp(x[i]))"}}
      variants:
        right: {call: "softplus<0>(x, y)", threads: n, block: 256}
        no_threshold: {call: "softplus<1>(x, y)", threads: n, block: 256}
  - benchmark:
      name: hyperbolic_tangent
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "tanh(x[i])"}}
      variants:
        right: {call: "hyperbolic_tangent<0>(x, y)", threads: n, block: 256}
        infinity_over_infinity: {call: "hyperbolic_tangent<1>(x, y)", threads: n, block: 256}
  - benchmark:
      name: normalise
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: 32 * n}, y: {output: f32, size: 32 * n}}
      variants:
        right: {call: "normalise<0>(x, y)", threads: n, block: 256}
        no_epsilon: {call: "normalise<1>(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: relu6
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "min(max(x[i], 0), 6)"}}
      variants:
        right: {call: "relu6<0>(x, y)", threads: n, block: 256}
        no_upper_clamp: {call: "relu6<1>(x, y)", threads: n, block: 256}
  - benchmark:
      name: row_max
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: 32 * n}, y: {output: f32, size: n}}
      variants:
        right: {call: "row_max<0>(x, y)", threads: n, block: 256}
        starts_at_0: {call: "row_max<1>(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: root_mean_square
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f16, size: 32 * n}, y: {output: f16, size: n}}
      variants:
        right: {call: "root_mean_square<0>(x, y)", threads: n, block: 256}
        squares_in_f16: {call: "root_mean_square<1>(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: count_bytes
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: u8, size: 4 * n}, y: {output: u32, size: 256, fill: 0}}
      variants:
        right: {call: "count_bytes<0>(x, y)", threads: n, block: 256}
        narrow_counters: {call: "count_bytes<1>(x, y)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: add_looked_up
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: n}, indices: {input: i32, size: n}, y: {output: f32, size: n}}
      variants:
        right: {call: "add_looked_up<0>(x, indices, y, n)", threads: n, block: 256}
        never_looks: {call: "add_looked_up<1>(x, indices, y, n)", threads: n, block: 256}
      reference: right
  - benchmark:
      name: fraction
      source: inputs.cu
      params: {n: 2^15}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "x[i] - trunc(x[i])"}}
      variants:
        right: {call: "fraction<0>(x, y)", threads: n, block: 256}
        narrow_integer: {call: "fraction<1>(x, y)", threads: n, block: 256}
emulator: {n: 256}
