benchmark:
  source: features.cu
  flags: [-lcuda]
  knobs: {lack: none}
  buffers:
    x: {input: bf16, shape: [128, 64], random: [1, 2]}
    y: {output: bf16, shape: [128, 64], expect: "x[i]"}
  variants:
    neighbours: {call: "neighbours<lack>(x, y)", grid: 2, block: 128}
    pushed: {call: "pushed<lack>(x, y)", grid: 2, block: 128}
    loaded: {host: "loaded<lack><<<2, 128, 0, stream>>>(tensor_map(x, 128, 64, 64), y)"}
    stored: {host: "stored<lack><<<2, 128, 0, stream>>>(x, tensor_map(y, 128, 64, 32))"}
    multiplied: {call: "multiplied<lack>(x, y)", grid: 2, block: 128}
    regrouped: {call: "regrouped<lack>(x, y)", grid: 2, block: 384}
sweep:
  - {variant: neighbours, lack: [none, first_sync, last_sync]}
  - {variant: pushed, lack: [none, wait]}
  - {variant: loaded, lack: [none, first_sync, wait, constant]}
  - {variant: stored, lack: [none, fence, store_wait]}
  - {variant: multiplied, lack: [none, fence, sums_wait, operand_wait]}
  - {variant: regrouped, lack: [none, registers]}
