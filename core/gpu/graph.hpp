// Many launches as one CUDA graph.
#pragma once

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// Implements Timer::capture, which has the contract.
Action capture_graph(Streams& streams, size_t launches, const Action& launch, const Relocation& relocation);

}  // namespace warpsweep::cuda
