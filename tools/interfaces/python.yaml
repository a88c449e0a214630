benchmark:
  source: square.py
  params: {n: 4096}
  knobs: {warps: 4}
  buffers:
    x: {input: f32, size: n}
    y: {output: f32, size: n}
  variants:
    triton: {python: "with_triton(x, warps)"}
    torch: {python: "with_torch(x)"}
  reference: torch
sweep: {warps: [4, 8, 16]}
emulator: {n: 4096}
