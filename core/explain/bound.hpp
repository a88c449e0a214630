// What limits a profiled case's speed.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

// A unit that is busy for this share of the time bounds the kernel. Nsight Compute draws the same line.
constexpr double bounding_share = 0.6;
// From this share on, little is to be gained without giving the unit less work.
constexpr double near_peak_share = 0.8;

constexpr const char* atomics_advice =
    "Combine values within a warp or a block first, or spread them over more addresses.";

enum class Bound { memory, arithmetic, latency, too_few_blocks, launch };

// How busy one of the GPU's units was. `bound` and `advice` apply if that unit limits the case.
struct UnitShare {
  std::string label;  // "device memory".
  double share = 0;   // The share of the case's time that this unit would need at its peak rate.
  Bound bound = Bound::memory;
  std::string advice;
};

// Every Outcome given to these functions must have a profile.

// The busiest unit first.
std::vector<UnitShare> unit_shares(const Outcome& outcome);
Bound bound_of(const Outcome& outcome);
// "too few blocks".
std::string_view to_text(Bound bound);
// "Bound by memory: ...", with the grounds and what to try.
std::string bound_text(const Outcome& outcome);

// If true, atomics queue at L2. They then hold up every other global access, and the last of them outlive their warps.
bool is_clogged_by_atomics(const Outcome& outcome);
// If true, nearly every instruction does useful work, so there is no overhead to cut.
bool is_mostly_multiply_adds(const Profile& profile);

}  // namespace warpsweep
