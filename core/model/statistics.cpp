#include "model/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace warpsweep {
namespace {

constexpr size_t stretches = 16;
constexpr size_t shortest_stretch = 16;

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

// By how many samples the count below `median` is uncertain, 19 times in 20, judged by how stretches of them differ.
double uncertainty_of_count_below(const std::vector<double>& samples, double median) {
  std::vector<double> excess_below(stretches);
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] != median) excess_below[i * stretches / samples.size()] += samples[i] < median ? 0.5 : -0.5;
  }
  const Estimate excess = estimate_mean(excess_below);
  return stretches * (excess.high - excess.median);
}

}  // namespace

double Estimate::precision() const { return median > 0 ? std::max(median - low, high - median) / median : 0; }

Estimate estimate_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const size_t count = samples.size();
  const size_t outside = samples_outside(count);
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[outside], samples[count - 1 - outside]};
}

Estimate estimate_median_of_series(std::vector<double> samples) {
  const Estimate if_independent = estimate_median(samples);
  if (samples.size() < stretches * shortest_stretch) return if_independent;
  const auto count = static_cast<double>(samples.size());
  const double uncertainty = uncertainty_of_count_below(samples, if_independent.median);
  // Independent samples leave about the count's square root, and less than half of that once in a thousand times.
  if (uncertainty >= std::sqrt(count) / 2) return if_independent;
  std::ranges::sort(samples);
  const auto outside = static_cast<size_t>((count - 1) / 2 - uncertainty);
  return {if_independent.median, samples[outside], samples[samples.size() - 1 - outside]};
}

Estimate estimate_mean(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {mean, mean, mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double reach = quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - reach, mean + reach};
}

double middle_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto outside = static_cast<std::ptrdiff_t>((samples.size() + 1) / 4);
  return std::accumulate(samples.begin() + outside, samples.end() - outside, 0.0) /
         static_cast<double>(std::ssize(samples) - 2 * outside);
}

double smallest_step(std::vector<double> readings) {
  readings.push_back(0);
  std::ranges::sort(readings);
  double step = readings.back();
  for (size_t i = 1; i < readings.size(); ++i) {
    if (readings[i] > readings[i - 1]) step = std::min(step, readings[i] - readings[i - 1]);
  }
  return step;
}

}  // namespace warpsweep
