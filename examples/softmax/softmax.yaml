# One softmax in every kind of variant: a CUDA kernel, its launcher, PyTorch and Triton, against a loop on the CPU.
benchmark:
  source: [softmax.cu, ops.py]
  params: {rows: 8192, cols: 4096}
  knobs: {warps: 4}
  buffers:
    x: {input: bf16, shape: [rows, cols], random: normal}
    y: {output: bf16, shape: [rows, cols]}
  variants:
    kernel: {call: "softmax<warps>(y, x, cols)", grid: rows, block: 32 * warps}
    launcher: {host: "softmax_forward(y, x, rows, cols, stream)"}
    torch: {python: "torch.softmax(x, -1)"}
    triton: {python: "softmax_kernel[(rows,)](y, x, cols, num_warps=warps)"}
    plain: {cpu: "softmax_cpu(y, x, rows, cols)"}
  reference: plain
sweep: {warps: [2, 4, 8]}
emulator: {rows: 16, cols: 1000}
