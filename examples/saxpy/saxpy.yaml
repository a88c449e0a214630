benchmark:
  source: saxpy.cu
  params: {n: 2^26}
  buffers:
    x: {input: f32, size: n}
    y: {inout: f32, size: n, expect: "2 * x[i] + y[i]"}
  variants:
    saxpy: {call: "saxpy(n, 2.0, x, y)", threads: n / PER_THREAD}
sweep:
  block: [128, 256, 512]
  define: {PER_THREAD: [1, 2, 4, 8]}
emulator: {n: 2^14}
