# A bf16 product with tensor maps and wgmma, searched against cuBLAS. It needs an H100 or an H200.
benchmark:
  source: product.cu
  flags: [-lcuda, -lcublas]
  params: {m: 4096, n: 4096, k: 4096}
  buffers:
    a: {input: bf16, shape: [m, k], random: normal}
    b: {input: bf16, shape: [n, k], random: normal}
    c: {output: bf16, shape: [m, n]}
  variants:
    wgmma: {host: "product(a, b, c, m, n, k, stream)"}
    cublas:
      prepare: |
        cublasHandle_t handle;
        cublasCreate(&handle);
        cublasSetStream(handle, stream);
        const float one = 1, zero = 0;
      # cuBLAS stores by columns, so it is asked for the transpose, B * A^T.
      host: |
        cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16BF, k, a, CUDA_R_16BF, k,
                     &zero, c, CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  reference: cublas
  work: {flops: 2 * m * n * k}
sweep:
  define: {TILE_M: [128, 64], TILE_N: [256, 128], STAGES: [4, 3, 2], CLUSTER: [2, 1], BAND: [8, 2]}
baseline: cublas
search: {cases: 32}
emulator: {m: 256, n: 256, k: 256}
