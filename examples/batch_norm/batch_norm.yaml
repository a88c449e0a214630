# An operation of several launches, with a struct as its argument and a reference on the CPU.
benchmark:
  source: batch_norm.cu
  params: {rows: 4096, columns: 1000}
  knobs: {stretch: 32}
  buffers:
    x: {input: f32, shape: [rows, columns], random: normal}
    scale: {input: f32, size: columns, random: [0.5, 2]}
    shift: {input: f32, size: columns, random: [-1, 1]}
    y: {output: f32, shape: [rows, columns]}
    sums: {scratch: f32, shape: [2, columns]}
  variants:
    gpu: {host: "batch_norm({x, scale, shift, y, sums, rows, columns, 1e-5f}, block.x, stretch, stream)"}
    plain: {cpu: "batch_norm_cpu({x, scale, shift, y, nullptr, rows, columns, 1e-5f})"}
  reference: plain
sweep:
  block: [64, 128, 256]
  stretch: [8, 32, 128]
emulator: {rows: 200, columns: 100}
