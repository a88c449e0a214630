// Results that a launch has left in arrays of its own: those that Python returns, and __device__ variables.
#pragma once

#include <vector>

#include "device/memory.hpp"

namespace warpsweep {

// Those of the last launch. Python keeps its arrays until its next launch, which is likely to get their memory
// again.
struct ReturnedResults {
  struct Result {
    Region array, buffer;
    bool is_read = false;  // Each launch must find the buffer's first contents in the array.
  };

  std::vector<Result> results;
  bool are_uncollected = false;  // They have yet to be copied into their buffers, which is never timed.
};

}  // namespace warpsweep
