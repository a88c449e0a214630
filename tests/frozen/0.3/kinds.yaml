benchmark:
  source: [mirror.cu, mirror.py]
  params: {n: 1024}
  buffers:
    x: {input: f32, shape: [n], random: normal}
    y: {output: f32, shape: [n]}
  variants:
    kernel: {call: "mirror<true>(x, y)", grid: n / 64, block: 64}
    racy: {call: "mirror<false>(x, y)", grid: n / 64, block: 64}
    launcher: {host: "launch_mirror(x, y, n, stream)"}
    torch: {python: "flipped(x)"}
    plain: {cpu: "mirror_on_cpu(x, y, n)"}
  reference: plain
baseline: torch
expect: time(kernel) < 10 * time(torch)
emulator: {n: 256}
