// A described case's shape, and the work that its problem counts.
#pragma once

#include <warpsweep/abi.h>

#include "described/described.hpp"

namespace warpsweep {

// Each throws a UserError that points into the spec.

// The variant's own `block`, or else the usual one.
Dim3 default_block(const CaseValues& values);
// The end of a fault's message, if a sweep's `block` has replaced the variant's own in this case. Otherwise empty.
std::string about_replaced_block(const CaseValues& values);
// From `grid` or `threads`. With neither, a thread for each item, or for each element of the largest buffer.
std::vector<Expression> grid_formula(const Described& described, const VariantDescription& variant);
// What that formula comes to.
Dim3 wanted_grid(const CaseValues& values);
uint64_t dynamic_shared_bytes(const CaseValues& values);
// Empty unless the variant has a `cluster`.
std::optional<Dim3> cluster_of(const CaseValues& values);

ws_work work_of(const CaseValues& values);

}  // namespace warpsweep
