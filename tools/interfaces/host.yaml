benchmark:
  source: square.cu
  params: {n: 4096}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n}
  variants:
    square: {host: "launch_square(x, y, n, block.x, stream)"}
    plain: {cpu: "square_on_cpu(x, y, n)"}
sweep: {block: [128, 256, 512]}
emulator: {n: 4096}
