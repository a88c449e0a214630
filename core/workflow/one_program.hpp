// Keeps a run to one program. A run copies its sources, but the compiler and some headers can change under it.
#pragma once

#include "store/run.hpp"

namespace warpsweep {

// Says what would make this machine build other code than the run's cases were built as. Empty if nothing would.
std::string changed_build_conditions(const Run& run);
// Throws a UserError that says the same.
void require_same_program(const Run& run);
// For a process that adds records. The first stores its build conditions in the run, and each later one must have the
// same. They are not stored at planning, since a cluster's login node may have another compiler than its other nodes.
void hold_to_one_program(const Run& run);

}  // namespace warpsweep
