// Launches as one CUDA graph, whose addresses can be changed before it runs.
#pragma once

#include <cuda.h>

#include <map>

#include "gpu/streams.hpp"

namespace warpsweep::cuda {

// The functions throw CannotRetime. The streams must outlive this object, and what `instantiate` returns.
class CapturedGraph {
 public:
  // Calls `launch` so many times, and runs nothing.
  CapturedGraph(Streams& streams, size_t launches, const Action& launch);

  // Changes every address in the nodes' arguments.
  void relocate(const Relocation& relocation);
  // Returns an action that queues the graph on the main stream.
  [[nodiscard]] Action instantiate() const;

 private:
  Streams* streams_;
  std::map<cudaGraphNode_t, size_t> launch_of_node_;
  std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> graph_;
};

}  // namespace warpsweep::cuda
