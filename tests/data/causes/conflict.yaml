benchmark:
  source: causes.cu
  params: {n: 2^22}
  buffers:
    in: {input: f32, size: n + 128}
    out: {output: f32, size: n}
  variants:
    planted: {call: "smooth<4>(in, out)", threads: n, block: 256}
    twin: {call: "smooth<1>(in, out)", threads: n, block: 256}
  reference: twin
measure: {audit: false}
