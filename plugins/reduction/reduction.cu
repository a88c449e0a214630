// Benchmarks of how a warp's lanes work together, or fail to.
#include "divergence.cuh"
#include "sum.cuh"

WARPSWEEP_PLUGIN(reduction::Sum<float>, reduction::Sum<double>, reduction::Sum<uint32_t>, reduction::Divergence)
