// Results that a launch has left in arrays of its own, as Python's expressions do.
#pragma once

#include <vector>

#include "device/memory.hpp"

namespace warpsweep {

// Those of the last launch. The variant keeps the arrays until its next launch, which is likely to get their memory
// again.
struct ReturnedResults {
  struct Result {
    Region array, buffer;
  };

  std::vector<Result> results;
  bool are_uncollected = false;  // They have yet to be copied into their buffers, which is never timed.
};

}  // namespace warpsweep
