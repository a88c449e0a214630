benchmark:
  source: steps.cu
  buffers:
    x: {input: f32, size: 2^15}
    y: {output: f32, size: x.size, expect: "x[i]"}
  variants:
    steps: {call: "copy_in_steps(x, y, 1.0, 0.0)", threads: x.size}
sweep:
  define: {STEPS: 2000}
