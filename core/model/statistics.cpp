#include "model/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

// How many samples can be left out at each end, while the chance that the median lies out there stays within 2.5%.
size_t samples_outside(size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (size_t below = 0;; ++below) {
    const auto k = static_cast<double>(below);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) - n * std::log(2.0));
    if (tail > 0.025) return below == 0 ? 0 : below - 1;
  }
}

}  // namespace

double Estimate::precision() const { return median > 0 ? std::max(median - low, high - median) / median : 0; }

Estimate estimate_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const size_t count = samples.size();
  const size_t outside = samples_outside(count);
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[outside], samples[count - 1 - outside]};
}

}  // namespace warpsweep
