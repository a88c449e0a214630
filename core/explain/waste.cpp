#include "explain/waste.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

namespace warpsweep {
namespace {

// Waste below this share of a case's sectors and wavefronts is an edge effect, not the reason that the case is slow.
constexpr double least_telling_waste = 0.02;

}  // namespace

double cost_of(const Access& access) {
  return static_cast<double>(is_global(access) ? access.counts.sectors : access.counts.wavefronts);
}

// A request cannot move less than one sector.
double least_cost_of(const Access& access) {
  const AccessCounts& counts = access.counts;
  if (!is_global(access)) return static_cast<double>(counts.least_wavefronts);
  return std::max(static_cast<double>(counts.bytes) / sector_bytes, static_cast<double>(counts.requests));
}

std::vector<CostlyAccess> costly_accesses(const Outcome& outcome) {
  double total = 0;
  for (const Access& access : outcome.accesses) total += cost_of(access);
  const auto waste_of = [](const Access& access) { return cost_of(access) - least_cost_of(access); };
  // Like waste on several lines is added up, since it mostly has one cause.
  std::map<std::string, double> by_kind;
  for (const Access& access : outcome.accesses) {
    if (waste_of(access) > 0) by_kind[waste_text(access)] += waste_of(access);
  }
  std::vector<CostlyAccess> costly;
  for (const Access& access : outcome.accesses) {
    const double waste = waste_of(access);
    if (waste > least_telling_waste / 8 * total && by_kind[waste_text(access)] > least_telling_waste * total)
      costly.push_back({&access, waste / total});
  }
  std::ranges::stable_sort(costly, std::greater{}, &CostlyAccess::share);
  return costly;
}

const Access* worst_access(const Outcome& outcome) {
  const std::vector<CostlyAccess> costly = costly_accesses(outcome);
  return costly.empty() ? nullptr : costly.front().access;
}

std::string waste_text(const Access& access) {
  const char* verb = std::array{"reads", "writes", "updates"}.at(static_cast<size_t>(access.kind));
  if (!is_global(access)) {
    const std::string ways = one_decimal(cost_of(access) / least_cost_of(access));
    const bool starts_with_vowel = ways.starts_with('8') || ways.starts_with("11") || ways.starts_with("18");
    return fmt::format("each warp {} shared memory with {} {}-way bank conflict", verb, starts_with_vowel ? "an" : "a",
                       ways);
  }
  const auto requests = static_cast<double>(access.counts.requests);
  return fmt::format("each warp {} {} sectors where {} would do", verb, one_decimal(cost_of(access) / requests),
                     one_decimal(least_cost_of(access) / requests));
}

const char* advice_text(const Access& access) {
  if (!is_global(access) && access.kind == AccessKind::atomic)
    return "Combine a warp's values first, or keep several copies of each counter.";
  return is_global(access) ? "Let neighbouring threads use neighbouring addresses, starting at a multiple of 32 bytes."
                           : "Pad the array's rows, or index it so that a warp's threads fall in different banks.";
}

std::string place_text(const std::string& file, int line) {
  const std::string name = std::filesystem::path(file).filename().string();
  return line == 0 ? name : fmt::format("{}:{}", name, line);
}

std::string one_decimal(double value) { return fmt::format("{:g}", std::round(10 * value) / 10); }

std::string whole_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

}  // namespace warpsweep
