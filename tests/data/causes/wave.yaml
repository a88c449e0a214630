benchmark:
  source: causes.cu
  params: {n: 2^23}
  buffers:
    in: {input: f32, size: n}
    out: {output: f32, size: n}
  variants:
    planted: {call: "churn(in, out, n)", grid: 2 * sms + 8, block: 1024}
    twin: {call: "churn(in, out, n)", grid: 2 * sms, block: 1024}
  reference: twin
measure: {audit: false}
