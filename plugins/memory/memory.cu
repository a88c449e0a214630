// Benchmarks of the memory system. Each has a header, and another for its kernels.
#include "access.cuh"
#include "banks.cuh"
#include "intensity.cuh"
#include "latency.cuh"
#include "reuse.cuh"

WARPSWEEP_PLUGIN(memory::Access<float>, memory::Access<double>, memory::Banks<float>, memory::Banks<double>,
                 memory::Latency, memory::Intensity, memory::Reuse)
