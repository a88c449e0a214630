# Launch 1 of `mirror` in mirror. The files beside this one hold that program's data and code.
name: mirror
benchmark:
  name: mirror
  source: source/mirror.cu
  buffers:
    x: {input: x.npy}  # 256 x f32
    y: {output: y.after.npy}  # 256 x f32
  variants:  # The kernel's parameters are x, y.
    program:
      source: program.cubin
      call: 'mirror(x, y)'
      threads: 256
      block: 64
    rebuilt:
      call: 'mirror<true>(x, y)'
      threads: 256
      block: 64
baseline: program
# sweep:
#   block: [64, 128, 256, 512, 1024]
