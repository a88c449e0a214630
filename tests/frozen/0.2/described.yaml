benchmark:
  source: scale.cu
  params: {n: 100_000}
  knobs: {items: 1}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n}
    weights: {input: weights.npy, symbol: weights}
  variants:
    plain: {call: "scale_plain(x, y, n)", threads: n}
    unrolled: {call: "scale<items>(x, y, n)", threads: needed}
  reference: plain
  work: {flops: n}
let: {needed: ceil(n / items)}
sweep:
  items: [1, 2]
  define: {SHORT: [0, 1]}
where: variant == plain or SHORT == 0 or items == 2
baseline: plain
measure: {cache: clean, timer: graph, energy: true, tolerance: {relative: 1e-6}}
expect: time(unrolled, SHORT=0) < 10 * time(plain)
emulator: {n: 1000}
