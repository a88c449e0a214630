// The counters that say how busy each of a GPU's units is, and what a profile keeps of them.
#pragma once

#include "model/profile.hpp"

namespace warpsweep::cuda {

// The counters to read, on any GPU. Each GPU lacks some of them.
std::vector<std::string> unit_counter_names();

// Fills in all of a profile but its `lines`. Each kernel has a value for each name, which is NaN if the GPU lacks it.
Profile profile_of_units(const std::vector<std::vector<double>>& kernels, bool is_geforce);

}  // namespace warpsweep::cuda
