// What each source line of a case costs, and why.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

constexpr const char* local_memory_advice =
    "Keep fewer values in each thread, or allow it more registers, and index its arrays only by constants.";

struct Cause {
  std::string text, advice;  // Whole sentences. The advice may be empty.
  double traffic_share = 0;  // The share of the case's sectors and wavefronts that this cause wastes.
};

struct LineCost {
  std::string file;
  int line = 0;
  double stall_share = 0;  // This line's share of the profiler's samples of warps. 0 on the emulator.
  uint64_t instructions = 0;
  double sectors = 0, least_sectors = 0, wavefronts = 0, least_wavefronts = 0;
  std::vector<Cause> causes{};
  double weight = 0;  // The sort key: the largest of the line's share of stalls and its shares of waste.
};

// Every line that ran on a GPU, or that used memory on the emulator. The heaviest first.
std::vector<LineCost> line_costs(const Outcome& outcome);
// The few heaviest lines that have a cause.
std::vector<LineCost> costly_lines(const Outcome& outcome);

}  // namespace warpsweep
