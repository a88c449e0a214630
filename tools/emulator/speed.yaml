# For tools/bench-emulator.
plugins: speed.cu
sweep: [{benchmark: speed.add}, {benchmark: speed.tiled}, {benchmark: speed.register_tiled}]
