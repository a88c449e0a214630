// Hardware counters, through CUPTI's range profiler.
#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"

namespace warpsweep::cuda {

// For each kernel that `launch` runs, the value of each of these metrics. They take several passes. With `prepare`, a
// pass is a call of that and then of `launch`. Without it, CUPTI repeats each kernel and restores memory in between.
// Throws CountersRefused.
std::vector<std::vector<double>> profile_kernels(int ordinal, const std::vector<std::string>& metrics,
                                                 const Action& launch, const Action& prepare = {});

}  // namespace warpsweep::cuda
