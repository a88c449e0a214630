// How much of the differences among some results each of several factors explains.
#pragma once

#include <cstddef>
#include <vector>

namespace warpsweep {

// For each result, the number of the level that the factor had there.
using Levels = std::vector<size_t>;

// For each factor, a share of the results' variance. Factors are added to a sum of effects one at a time, the one that
// explains most first, so one that only follows another gets nothing. Nor does one that explains no more than chance.
std::vector<double> explained_shares(const std::vector<Levels>& factors, std::vector<double> results);

}  // namespace warpsweep
