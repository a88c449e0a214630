// Benchmarks of the memory system, one header each.
#include "access.cuh"

WARPSWEEP_PLUGIN(memory::Access<float>, memory::Access<double>)
