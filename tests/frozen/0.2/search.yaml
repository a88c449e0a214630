benchmark:
  source: scale.cu
  params: {n: 1000}
  knobs: {items: 1}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: "x[i] * weights[i % 6]"}
    weights: {input: weights.npy, symbol: weights}
  variants:
    unrolled: {call: "scale<items>(x, y, n)", threads: ceil(n / items)}
sweep:
  items: [1, 2]
  block: [20, 32, 40, 64, 80, 128, 160, 256]
  define: {SHORT: 0}
search: {cases: 4}
