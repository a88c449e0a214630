benchmark:
  source: causes.cu
  params: {n: 2048}
  buffers:
    a: {input: f32, size: n * n}
    b: {input: f32, size: n * n}
    c: {output: f32, size: n * n}
  variants:
    planted: {call: "product<true, 4>(a, b, c, n)", threads: n * n / 64, block: 256}
    twin: {call: "product<true, 1>(a, b, c, n)", threads: n * n / 64, block: 256}
  reference: twin
measure: {audit: false}
