sweep:
  - benchmark:
      name: weigh
      source: steps.cu
      params: {n: 1000, scale: 0.5}
      buffers:
        x: {input: f32, size: n + 4}
        w: {input: f32, size: 2, symbol: weights}
        y: {output: f32, size: n + 1, fill: -1, expect: "i < n ? x[i + 4] * scale * w[i % 2] + 8.5 : -1"}
        count: {output: f64, size: 2, fill: 0.25, expect: "0.25 + (n + 1 - i) / 2"}
        hits: {output: u32, size: 1, fill: 0, symbol: hits, expect: n}
        sevens: {scratch: u32, size: n, fill: 7}
        halves: {scratch: f16, size: n, fill: 1.5}
      structs: {span: {size: 16, 0: x + 4, 8: n, 12: {f32: scale}}}
      variants: {weigh: {call: "weigh(span, y, count, sevens, halves)", threads: n}}
  - benchmark:
      name: mirror
      source: steps.cu
      params: {dtype: f32, rows: 4, cols: 64}
      buffers:
        x: {input: dtype, shape: [rows, cols]}
        y: {output: dtype, shape: [rows, cols], expect: "x[i / cols * cols + cols - 1 - i % cols]"}
      variants: {mirror: {call: "mirror<dtype>(x, y)", grid: rows, block: cols, shared: 64Ki + cols * sizeof(dtype)}}
    dtype: [f32, f64]
    where: cols % 2 == 0
  - benchmark:
      name: rotate
      source: steps.cu
      params: {n: 500}
      buffers:
        x: {input: f32, size: n}
        middle: {scratch: f32, size: n}
        y: {output: f32, size: n, expect: "x[(i + 1) % n]"}
      variants: {rotate: {call: "rotate(x, middle, y, n)", cooperative: true}}
    grid: sms
  - benchmark:
      name: first_columns
      source: steps.cu
      params: {rows: 4, cols: 64}
      buffers:
        x: {input: f32, shape: [rows, cols]}
        y: {output: f32, shape: [rows, 32], expect: "x[i / 32 * cols + i % 32] + 2"}
      tensor_maps: {map: {of: x, sizes: [cols, rows], strides: [4 * cols], box: [32, 1]}}
      variants: {copy: {call: "first_columns(map, y)", grid: rows, block: 32, cluster: 2}}
