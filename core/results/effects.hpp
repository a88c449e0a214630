// An analysis of variance: how much of the spread among some results each factor, such as a knob, explains.
#pragma once

#include <cstddef>
#include <vector>

namespace warpsweep {

// One factor's level for each result, as an index.
using Levels = std::vector<size_t>;

// Each factor's share of the results' variance. Factors join an additive model one at a time, the strongest first.
// So a factor gets 0 if it only follows a stronger factor, or if it explains no more than chance would.
std::vector<double> explained_shares(const std::vector<Levels>& factors, std::vector<double> results);

}  // namespace warpsweep
