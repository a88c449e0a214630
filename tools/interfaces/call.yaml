benchmark:
  source: square.cu
  params: {n: 4096}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n, expect: "x[i] * x[i] + 1"}
  variants:
    square: {call: "square(x, y, n)", threads: n}
sweep: {block: [128, 256, 512]}
emulator: {n: 4096}
