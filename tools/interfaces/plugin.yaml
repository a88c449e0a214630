plugins: plugin.cu
benchmark: square
sweep: {n: 4096, block: [128, 256, 512]}
emulator: {n: 4096}
