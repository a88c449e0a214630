// Hardware counters, through CUPTI's range profiler.
#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"

namespace warpsweep::cuda {

// What becomes of a metric that the GPU lacks.
enum class Lacking { is_refused, is_nan };

// Returns the value of each of `metrics` for each kernel that `launch` runs. Reading them takes several passes. With
// `prepare`, each pass calls `prepare` and then `launch`. Without it, CUPTI repeats each kernel and restores memory in
// between. Throws CountersRefused.
std::vector<std::vector<double>> profile_kernels(int ordinal, const std::vector<std::string>& metrics,
                                                 const Action& launch, const Action& prepare = {},
                                                 Lacking lacking = Lacking::is_refused);

// Those of `metrics` that a chip such as "GH100" has. Needs no GPU. Throws CountersRefused.
std::vector<std::string> metrics_of_chip(const char* chip, const std::vector<std::string>& metrics);

}  // namespace warpsweep::cuda
