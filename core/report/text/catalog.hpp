// What plugins offer, for `warpsweep list`.
#pragma once

#include <ostream>

#include "model/benchmark.hpp"

namespace warpsweep {

// The benchmarks and the names of their variants.
void write_overview(std::ostream& out, const Plugin& plugin);
// Every parameter, variant, knob and metric.
void write_details(std::ostream& out, const Plugin& plugin, const Benchmark& benchmark);

}  // namespace warpsweep
