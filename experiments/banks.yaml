name: banks
description: A warp waits once for each word that it needs from one bank of shared memory.
benchmark: memory.banks
sweep:
  stride: [0, 1, 2, 3, 4, 32, 33]
  block: [64, 256]
baseline: strided
expect:
  # The margins are for --counters: hardware counts a few stalls with other causes as conflicts.
  - stride % 2 == 0 and stride > 0 or bank_conflicts(strided) < shared_load_requests(strided) / 100
  - stride % 2 == 1 or stride == 0 or abs(shared_load_wavefronts(strided) / shared_load_requests(strided) - stride) < 0.01
  - abs(load_bank_conflicts(permuted) - load_bank_conflicts(strided)) < shared_load_requests(strided) / 100
  - load_bank_conflicts(padded, stride=32) < shared_load_requests(padded, stride=32) / 100
  - load_bank_conflicts(padded, stride=33) > shared_load_requests(padded, stride=33) / 2
  - time(strided, stride=0) < 1.05 * time(strided, stride=1)
  - time(strided, stride=2) > 1.8 * time(strided, stride=1)
  - time(strided, stride=32) > 25 * time(strided, stride=33)
  - time(padded, stride=32) < 1.1 * time(strided, stride=1)
emulator: {n: 256, reads: 8}
