benchmark:
  source: causes.cu
  params: {n: 2^22}
  buffers:
    in: {input: u32, size: n}
    bins: {output: u32, size: n}
    counters: {scratch: u32, size: 2^16, fill: 0}
  variants:
    planted: {call: "count<1>(in, bins, counters)", threads: n, block: 256}
    twin: {call: "count<16384>(in, bins, counters)", threads: n, block: 256}
  reference: twin
measure: {audit: false}
