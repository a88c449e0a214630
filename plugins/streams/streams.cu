// Benchmarks of the link to the host, and of keeping it, the GPU and the CPU busy together.
#include "host_overlap.cuh"
#include "pipeline.cuh"
#include "transfer.cuh"

WARPSWEEP_PLUGIN(streams::Transfer, streams::Pipeline, streams::HostOverlap)
