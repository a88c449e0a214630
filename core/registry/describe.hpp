// A plugin's C descriptions, checked and turned into the model's.
#pragma once

#include <warpsweep/abi.h>

#include <vector>

#include "model/benchmark.hpp"

namespace warpsweep {

// Tables of one name become one benchmark, whose first parameter is `dtype`. Throws if a description is unsound.
std::vector<Benchmark> describe_benchmarks(const std::vector<ws_benchmark>& tables);

}  // namespace warpsweep
