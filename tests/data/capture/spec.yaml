# Launch 1 of `add_up` in chain. The files beside this one hold that program's data and code.
benchmark:
  name: add_up
  source: source/chain.cu
  buffers:
    heads: {input: heads.npy, members: [f32, u64], address: 0x7fa861e00000, pointers: true}  # 6400 x u8
    sums: {output: sums.after.npy, address: 0x7fa861e01a00}  # 100 x f32
    weight: {input: weight.npy, symbol: weight, address: 0x7fa866800000}  # 1 x f32
  structs:
    lists:
      size: 24
      0: heads
      8: sums
      16: 100  # count
  variants:  # The kernel's parameters are lists.
    program:
      source: program.cubin
      call: 'add_up(lists)'
      threads: 128
      block: 64
    rebuilt:
      call: 'add_up(lists)'
      threads: 128
      block: 64
baseline: program
# sweep:
#   block: [64, 128, 256, 512, 1024]
