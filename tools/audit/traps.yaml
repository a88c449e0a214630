sweep:
  - benchmark:
      name: argmax
      source: traps.cu
      params: {n: 2^12}
      buffers: {x: {input: f32, size: 64 * n}, y: {output: i32, size: n}}
      variants:
        right_first: {call: "argmax<false>(x, y)", threads: n}
        right_last: {call: "argmax<true>(x, y)", threads: n}
      reference: right_first
  - benchmark:
      name: attend
      source: traps.cu
      params: {n: 2^14}
      buffers:
        queries: {input: bf16, size: 16 * n}
        keys: {input: bf16, size: 1024}
        values: {input: bf16, size: 64}
        y: {output: bf16, size: n}
      variants:
        right: {call: "attend<false>(queries, keys, values, y)", threads: n}
        right_in_bf16: {call: "attend<true>(queries, keys, values, y)", threads: n}
      reference: right
  - benchmark:
      name: long_sum
      source: traps.cu
      params: {n: 2^26}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: 1, fill: 0}}
      variants:
        right_serial: {call: "serial_sum(x, y, n)", grid: 1, block: 1}
        right_tree: {call: "sum_of_blocks(x, y, n)", grid: sms, block: 1024}
      reference: right_serial
    variant: right_tree
  - benchmark:
      name: exponential
      source: traps.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "exp(x[i])"}}
      variants: {right: {call: "exponential(x, y)"}}
  - benchmark:
      name: logarithm
      source: traps.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n, random: [0.1, 9]}, y: {output: f32, size: n, expect: "log(x[i])"}}
      variants: {right: {call: "logarithm(x, y)"}}
  - benchmark:
      name: wide_tile
      source: traps.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n}}
      variants: {right_on_a_gpu: {call: "wide_tile(x, y)", block: 1024}}
      reference: right_on_a_gpu
  - benchmark:
      name: waits_for_all
      source: traps.cu
      buffers:
        x: {input: f32, size: 256}
        arrivals: {scratch: u32, size: 1, fill: 0}
        y: {output: f32, size: 256, expect: "-x[i]"}
      variants: {right: {call: "waits_for_all(x, arrivals, y)", grid: 2 * sms, block: 1024}}
  - benchmark:
      name: through_the_grid
      source: traps.cu
      buffers:
        x: {input: f32, size: 512}
        between: {scratch: f32, size: 512}
        y: {output: f32, size: 512, expect: "x[511 - i]"}
      variants: {right: {call: "through_the_grid(x, between, y)", grid: 4, block: 128, cooperative: true}}
  - benchmark:
      name: with_variables
      source: traps.cu
      params: {n: 2^20}
      buffers:
        x: {input: f32, size: n}
        factors: {input: f32, size: 4, symbol: factors}
        y: {output: f32, size: n, expect: "factors[i % 4] * x[i]"}
      variants: {right: {call: "with_variables(x, y)"}}
  - benchmark:
      name: unblessed
      source: traps.cu
      params: {n: 2^20}
      buffers: {x: {input: f32, size: n}, y: {output: f32, size: n, expect: "x[i] + x[0]"}}
      variants: {right: {call: "unblessed(x, y)", block: 64}}
  - benchmark:
      name: tensor_square
      source: traps.cu
      params: {n: 2^18}
      buffers:
        x: {input: f16, size: n}
        y:
          output: f32
          size: n
          expect: "[&] { double s = 0; for (int k = 0; k < 16; ++k) s += x[i / 16 * 16 + k] * x[i / 256 * 256 + 16 * k + i % 16]; return s; }()"
      variants: {right: {call: "tensor_square(x, y)", grid: n / 256, block: 32}}
  - benchmark:
      name: layer_norm
      source: traps.cu
      params: {n: 2^14}
      buffers: {x: {input: f32, size: 48 * n}, y: {output: f32, size: 48 * n}}
      variants:
        right: {call: "layer_norm<false>(x, y)", threads: n}
        right_in_one_pass: {call: "layer_norm<true>(x, y)", threads: n}
      reference: right
emulator: {n: 256}
