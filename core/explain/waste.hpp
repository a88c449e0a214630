// The sectors or wavefronts that a memory access wastes, and the words that describe the waste.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

inline bool is_global(const Access& access) { return access.space == MemorySpace::global; }
// An access's cost in sectors (global memory) or wavefronts (shared memory), and the least cost that would do.
double cost_of(const Access& access);
double least_cost_of(const Access& access);

struct CostlyAccess {
  const Access* access = nullptr;
  double share = 0;  // The share of all the case's sectors and wavefronts that this access wastes.
};
// The accesses that waste enough to matter, the worst first.
std::vector<CostlyAccess> costly_accesses(const Outcome& outcome);
// The first of costly_accesses(), or null.
const Access* worst_access(const Outcome& outcome);

// "each warp writes 32 sectors where 4 would do".
std::string waste_text(const Access& access);
// A sentence on what to try.
const char* advice_text(const Access& access);

// "tiled.cuh:45". Line 0 means no line information: `file` is then a kernel's name, and is given alone.
std::string place_text(const std::string& file, int line);
inline std::string place_text(const Access& access) { return place_text(access.file, access.line); }
// "4", "4.7".
std::string one_decimal(double value);
// "47%".
std::string whole_percent(double share);

}  // namespace warpsweep
