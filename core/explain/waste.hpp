// What an access moves beyond what it needs to.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

inline bool is_global(const Access& access) { return access.space == MemorySpace::global; }
// Its sectors or its wavefronts, and the fewest that would do.
double cost_of(const Access& access);
double least_cost_of(const Access& access);

struct CostlyAccess {
  const Access* access = nullptr;
  double share = 0;  // Of all the case's sectors and wavefronts, that this access wastes.
};
// Those that waste enough to matter, the worst first.
std::vector<CostlyAccess> costly_accesses(const Outcome& outcome);
// The first of them, or null.
const Access* worst_access(const Outcome& outcome);

// "each warp writes 32 sectors where 4 would do".
std::string waste_text(const Access& access);
// A sentence on what to try.
const char* advice_text(const Access& access);

// "tiled.cuh:45". For line 0 it is only the name, which is then a kernel's.
std::string place_text(const std::string& file, int line);
inline std::string place_text(const Access& access) { return place_text(access.file, access.line); }
// "4", "4.7".
std::string one_decimal(double value);
// "47%".
std::string whole_percent(double share);

}  // namespace warpsweep
