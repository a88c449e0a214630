// What each source line of a case costs, and why.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

struct Cause {
  std::string text, advice;  // Each is a sentence. There may be no advice.
  double traffic_share = 0;  // Of the case's sectors and wavefronts, that it wastes.
};

struct LineCost {
  std::string file;
  int line = 0;
  double stall_share = 0;  // Of the samples of warps, on a GPU.
  uint64_t instructions = 0;
  double sectors = 0, least_sectors = 0, wavefronts = 0, least_wavefronts = 0;
  std::vector<Cause> causes{};
  double weight = 0;  // The largest of its shares: of the stalls, or of anything that it wastes.
};

// Every line that ran on a GPU, or that used memory on the emulator. The heaviest first.
std::vector<LineCost> line_costs(const Outcome& outcome);
// The few of them that matter.
std::vector<LineCost> costly_lines(const Outcome& outcome);

}  // namespace warpsweep
