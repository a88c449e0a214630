#include "results/effects.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpsweep {
namespace {

struct LevelFit {
  std::vector<double> means;
  double explained = 0;  // A sum of squares.
  double freedom = 0;    // The levels that occur, less one.
};

double sum_of_squares(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

LevelFit fit_levels(const Levels& levels, const std::vector<double>& residuals) {
  LevelFit fit{std::vector<double>(std::ranges::max(levels) + 1), 0, -1};
  std::vector<double> counts(fit.means.size());
  for (size_t i = 0; i < levels.size(); ++i) {
    fit.means[levels[i]] += residuals[i];
    ++counts[levels[i]];
  }
  for (size_t level = 0; level < counts.size(); ++level) {
    if (counts[level] == 0) continue;
    fit.means[level] /= counts[level];
    fit.explained += counts[level] * fit.means[level] * fit.means[level];
    ++fit.freedom;
  }
  return fit;
}

void subtract_fit(const Levels& levels, std::vector<double>& residuals) {
  const std::vector<double> means = fit_levels(levels, residuals).means;
  for (size_t i = 0; i < levels.size(); ++i) residuals[i] -= means[levels[i]];
}

// The sum of squares that a fit explains beyond chance, given its levels. 0 unless an F test at about 1% bears it out.
double sure_gain(const LevelFit& fit, double unexplained, double freedom_left) {
  if (fit.freedom < 1 || freedom_left - fit.freedom < 2) return 0;
  const double by_chance = fit.freedom * (unexplained - fit.explained) / (freedom_left - fit.freedom);
  return fit.explained > by_chance * (1 + 6 / std::sqrt(fit.freedom)) ? fit.explained - by_chance : 0;
}

}  // namespace

std::vector<double> explained_shares(const std::vector<Levels>& factors, std::vector<double> results) {
  std::vector<double> shares(factors.size());
  if (results.empty() || factors.empty()) return shares;
  std::vector<double>& residuals = results;
  subtract_fit(Levels(results.size()), residuals);
  const double total = sum_of_squares(residuals);
  auto freedom_left = static_cast<double>(results.size() - 1);
  std::vector<size_t> chosen;
  while (true) {
    const double unexplained = sum_of_squares(residuals);
    std::vector<double> gains(factors.size());
    for (size_t i = 0; i < factors.size(); ++i)
      gains[i] = shares[i] > 0 ? 0 : sure_gain(fit_levels(factors[i], residuals), unexplained, freedom_left);
    const auto best = static_cast<size_t>(std::ranges::max_element(gains) - gains.begin());
    if (gains[best] <= 0.01 * total) return shares;
    freedom_left -= fit_levels(factors[best], residuals).freedom;
    chosen.insert(chosen.begin(), best);
    for (int pass = 0; pass < 4; ++pass) {
      for (const size_t factor : chosen) subtract_fit(factors[factor], residuals);
    }
    shares[best] = (unexplained - sum_of_squares(residuals)) / total;
  }
}

}  // namespace warpsweep
