name: sum
description: Sweeps the sizes of reduction.sum's tuned kernel. The winner's go into TunedSum, in plugins/reduction/tuned.cuh.
benchmark:
  name: tuned_sum
  source: sum.cu
  flags: [-std=c++20]
  params: {n: 2^20}
  knobs: {threads: 1024, packs: 2, blocks_per_sm: 32}
  buffers:
    in: {input: u32, size: n}
    mailboxes: {scratch: u64, size: grid.x, fill: 0}
    total: {output: u32, size: 1, fill: 0}
  variants:
    plain: {call: "sum_plain(in, n, total)", threads: n}
    tuned:
      call: reduction::sum_tuned<unsigned, threads, packs>(in, n, stretch, mailboxes, total)
      grid: ceil(n / stretch)
      block: threads
  reference: plain
let:
  tile: 4 * threads * packs
  stretch: tile * ceil(n / (blocks_per_sm * sms * tile))
sweep:
  variant: tuned
  n: [2^16, 2^20, 2^24, 2^28]
  threads: [256, 512, 1024]
  packs: [1, 2, 4, 8]
  blocks_per_sm: [2, 8, 32]
measure: {precision: 0.3%, cache: clean}
emulator: {n: 70001, threads: 256, packs: [1, 8]}
