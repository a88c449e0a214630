#include "gpu/profiler/counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpu/profiler/range_profiler.hpp"
#include "model/text.hpp"

namespace warpsweep::cuda {
namespace {

// Each metric's name and its hardware counter. {} is "load" or "store" in the metric, and "ld" or "st" in the counter.
constexpr std::array<std::pair<const char*, const char*>, 5> sums{{
    {"{}_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_{}.sum"},
    {"{}_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum"},
    {"shared_{}_requests", "smsp__inst_executed_op_shared_{}.sum"},
    {"shared_{}_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum"},
    {"{}_bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum"},
}};
constexpr const char* efficiency = "smsp__sass_average_data_bytes_per_sector_mem_global_op_{}.pct";
constexpr const char* cycles = "gpc__cycles_elapsed.max";
constexpr std::array<std::pair<const char*, const char*>, 2> kinds{{{"load", "ld"}, {"store", "st"}}};

std::string named(const char* pattern, const char* kind) { return fmt::format(fmt::runtime(pattern), kind); }

}  // namespace

Metrics read_counters(int ordinal, const std::vector<std::string>& further, const Action& launch) {
  std::vector<std::string> names{cycles};
  for (const auto& [kind, op] : kinds) {
    names.push_back(named(efficiency, op));
    for (const auto& sum : sums) names.push_back(named(sum.second, op));
  }
  std::ranges::copy_if(further, std::back_inserter(names),
                       [&](const std::string& name) { return !contains(names, name); });
  const std::vector<std::vector<double>> kernels = profile_kernels(ordinal, names, launch);
  if (kernels.empty()) return {};

  const auto column = [&](const std::string& name) {
    return static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  };
  // Sums a counter over the kernels. A kernel whose `weight` counter is 0 is left out, since its value may be NaN.
  const auto total = [&](const std::string& name, const std::string& weight = "") {
    double sum = 0;
    for (const std::vector<double>& kernel : kernels) {
      const double factor = weight.empty() ? 1 : kernel[column(weight)];
      if (factor > 0) sum += factor * kernel[column(name)];
    }
    return sum;
  };
  Metrics metrics;
  for (const auto& [kind, op] : kinds) {
    for (const auto& [ours, theirs] : sums) metrics[named(ours, kind)] = total(named(theirs, op));
    metrics["bank_conflicts"] += metrics[named("{}_bank_conflicts", kind)];
    // Rounded, so that four fifths equals a claim's 0.8. The counter misses copies that go straight to shared memory.
    const std::string sectors = named(sums[1].second, op);
    const double used = std::round(1e7 * total(named(efficiency, op), sectors) / total(sectors)) / 1e9;
    if (used > 0) metrics[named("{}_efficiency", kind)] = used;
  }
  for (const std::string& name : further)
    metrics[name] = name.ends_with(".sum") ? total(name) : total(name, cycles) / total(cycles);
  std::erase_if(metrics, [](const auto& metric) { return !std::isfinite(metric.second); });
  return metrics;
}

}  // namespace warpsweep::cuda
