// What one warp-wide request costs, and the totals for each place in the code.
#pragma once

#include <array>
#include <map>
#include <set>
#include <tuple>

#include "emulator/findings/finding.hpp"

namespace warpsweep::emulator {

struct Request {
  AccessKind kind = AccessKind::load;
  MemorySpace space = MemorySpace::global;
  uint32_t lanes = 0;  // A mask.
  uint64_t bytes = 0;  // For each lane.
  std::array<uintptr_t, warp_size> addresses{};
};

AccessCounts cost_of(const Request& request);

// Adds up the cost of one instruction's requests. Most repeat the pattern of the request before, whose cost is reused.
class RequestCounter {
 public:
  void count(AccessKind kind, MemorySpace space, uint32_t lanes, uint64_t bytes,
             const std::array<uintptr_t, warp_size>& addresses);
  [[nodiscard]] const AccessCounts& total() const { return total_; }

 private:
  Request last_;
  AccessCounts last_cost_, total_;
};

struct Counts {
  std::map<std::tuple<CodeOffset, AccessKind, MemorySpace>, AccessCounts> accesses;
  std::set<CodeOffset> estimated;
  std::map<CodeOffset, SharedPath> paths;  // Only the instructions whose path is not SharedPath::plain.
  uint64_t basic_blocks = 0, basic_block_lanes = 0;
};

// Instructions from the same place in the source, such as inlined copies, are added together.
void add_to_trace(Trace& trace, const Counts& counts, const LineFinder& line_of);

}  // namespace warpsweep::emulator
