#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/reals.hpp"

namespace warpsweep {

// A central value and its 95% interval.
struct Estimate {
  double median = 0, low = 0, high = 0;

  // The farther end of the interval, as a fraction of the median.
  [[nodiscard]] double precision() const;
  [[nodiscard]] bool overlaps(const Estimate& other) const { return low <= other.high && other.low <= high; }
};

// With fewer samples, even their whole range holds the median less than 95% of the time.
constexpr size_t fewest_samples_for_interval = 6;

// The interval runs between two of the samples, chosen by the binomial law, so it assumes no distribution.
// `samples` must not be empty.
Estimate estimate_median(std::vector<double> samples);

// The same, for samples in the order that they were taken. If they follow a cycle, each stretch of them has much the
// same number below the median, so they place it more exactly than independent samples would.
Estimate estimate_median_of_series(std::vector<double> samples);

// The mean, and its 95% interval by Student's t. One value has no width.
Estimate estimate_mean(const std::vector<double>& values);

// The mean of the middle half. It is as deaf to outliers as a median, and finer than a timer's tick.
double middle_mean(std::vector<double> samples);

// The smallest step between any two of a timer's readings, or from zero.
double smallest_step(std::vector<double> readings);

// Number `index` of the SplitMix64 sequence that starts at `seed`.
WARPSWEEP_HOST_DEVICE constexpr uint64_t random_bits(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace warpsweep
