// What one warp-wide request costs, and the totals for each place in the code.
#pragma once

#include <array>
#include <map>
#include <tuple>

#include "device/emulator/finding.hpp"

namespace warpsweep::emulator {

struct Request {
  AccessKind kind = AccessKind::load;
  MemorySpace space = MemorySpace::global;
  uint32_t lanes = 0;  // A mask.
  uint64_t bytes = 0;  // For each lane.
  std::array<uintptr_t, warp_size> addresses{};
};

AccessCounts cost_of(const Request& request);

struct Counts {
  std::map<std::tuple<CodeOffset, AccessKind, MemorySpace>, AccessCounts> accesses;
  uint64_t basic_blocks = 0, basic_block_lanes = 0;
};

// Copies of one piece of source, as inlining makes, are added together.
void add_to_trace(Trace& trace, const Counts& counts, const LineFinder& line_of);

}  // namespace warpsweep::emulator
