# Short cases that switch between two times in a cycle, for tools/bench-repeat.
benchmark: quicksort.scan
sweep: {n: 2^20, block: [128, 256, 1024]}
