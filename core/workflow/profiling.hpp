// Profiling a GPU run's cases, for `explain` and `run --explain`.
#pragma once

#include "results/results.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// Each problem's winner and baseline.
std::vector<const Summary*> leading_cases(const Contests& contests);

// Adds a profile to an `ok` record of a GPU's that lacks one, in a process of its own. Returns false, with a notice, if
// the case does not end well under the profiler. Where nothing can be profiled it throws a UserError, which gives the
// emulator's command.
bool add_profile(const Run& run, const Devices& devices, Record& record);

// Stores those that the leading cases lack. Where that cannot be done, it gives a notice.
void keep_profiles(const Run& run, const Results& results, const Devices& devices);

}  // namespace warpsweep
