// Profiling a GPU run's cases, for `explain` and `run --explain`.
#pragma once

#include "results/results.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// Each problem's winner and baseline.
std::vector<const Summary*> leading_cases(const Contests& contests);

// If the record is an `ok` GPU record with no profile, profiles its case in a new worker. Returns false, with a notice,
// if the case does not end well under the profiler. Where nothing can be profiled, throws a UserError that gives the
// command to explain the case on the emulator.
bool add_profile(const Run& run, const Devices& devices, Record& record);

// Takes and stores the profiles that the leading cases lack. A failure to profile gives only a notice.
void keep_profiles(const Run& run, const Results& results, const Devices& devices);

}  // namespace warpsweep
