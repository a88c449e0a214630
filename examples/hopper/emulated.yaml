# The same product at a small size, beside a plain loop. It needs no GPU: add --device emulator.
benchmark:
  source: product.cu
  flags: [-lcuda]
  params: {m: 256, n: 256, k: 256}
  buffers:
    a: {input: bf16, shape: [m, k], random: normal}
    b: {input: bf16, shape: [n, k], random: normal}
    c: {output: bf16, shape: [m, n]}
  variants:
    wgmma: {host: "product(a, b, c, m, n, k, stream)"}
    loop:
      cpu: |
        for (int i = 0; i < m * n; ++i) {
          float sum = 0;
          for (int j = 0; j < k; ++j) sum += float(a[i / n * k + j]) * float(b[i % n * k + j]);
          c[i] = sum;
        }
  reference: loop
