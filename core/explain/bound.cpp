#include "explain/bound.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "explain/waste.hpp"
#include "results/phrases.hpp"

namespace warpsweep {
namespace {

struct UnitWords {
  const char *name, *label;
  Bound bound;
  const char* advice;
};
constexpr const char* fewer_multiply_adds = "To gain much, do fewer multiply-adds, or use the tensor cores.";

constexpr std::array<UnitWords, 11> unit_words{{
    {"device_memory", "device memory", Bound::memory,
     "To gain much, move fewer bytes: use a smaller type, or fuse this kernel with its neighbour."},
    {"l2", "L2", Bound::memory, "Ask it for less: keep what is reused in the multiprocessor, in larger tiles."},
    {"l2_atomics", "L2's busiest atomic unit", Bound::memory, atomics_advice},
    {"l1", "L1 and shared memory", Bound::memory,
     "Make fewer or wider accesses, and keep what is reused in registers."},
    {"issue", "instruction issue", Bound::arithmetic,
     "Run fewer instructions: give each thread more elements, and work out indices once."},
    {"fma", "multiply-adds", Bound::arithmetic, fewer_multiply_adds},
    {"fp16", "f16 arithmetic", Bound::arithmetic, "Work on pairs, as __half2, or use the tensor cores."},
    {"integer", "integer arithmetic", Bound::arithmetic,
     "Simplify indices and comparisons: use 32 bits, and divide only by constants."},
    {"fp64", "double precision", Bound::arithmetic, "Use float where it will do: 1.0 is a double, and 1.0f is not."},
    {"tensor", "the tensor cores", Bound::arithmetic, "To gain much, use a smaller type."},
    {"special", "special functions", Bound::arithmetic, "Use fewer divisions, roots, exponentials and conversions."},
}};

// Kernels that overlap are profiled one after another, so their sum may exceed the case's time.
double share_of_time(double seconds, const Outcome& outcome) {
  const double time = outcome.metric("time").value_or(outcome.profile->busiest_sm_seconds);
  return time > 0 ? std::min(seconds / time, 1.0) : 0;
}

double busy_sm_share(const Profile& profile) { return profile.mean_sm_seconds / profile.busiest_sm_seconds; }

std::string advice_on_unit(const UnitShare& unit, const Outcome& outcome) {
  double local_sectors = 0, traffic = 0;
  for (const LineProfile& line : outcome.profile->lines) local_sectors += static_cast<double>(line.local_sectors);
  for (const Access& access : outcome.accesses) traffic += cost_of(access);
  const Access* worst = worst_access(outcome);
  const bool is_wasteful =
      local_sectors > traffic / 4 || (worst != nullptr && (is_global(*worst) || unit.label.starts_with("L1")));
  if (unit.bound == Bound::memory && is_wasteful && !is_clogged_by_atomics(outcome))
    return "Mend the waste at the lines below first.";
  const bool is_issuing_them = unit.bound == Bound::arithmetic && is_mostly_multiply_adds(*outcome.profile);
  if ((is_issuing_them || unit.label == "the tensor cores") && unit.share < near_peak_share)
    return "What is left to gain is in the time that it stands idle.";
  return is_issuing_them ? fewer_multiply_adds : unit.advice;
}

// All of device memory's traffic passes through L2. So where the two are about as busy, more reuse would not help.
UnitShare unit_to_blame(const std::vector<UnitShare>& units) {
  constexpr double nearly = 0.9;
  const auto memory = std::ranges::find(units, std::string_view("device memory"), &UnitShare::label);
  const bool only_passes_on =
      units.front().label == "L2" && memory != units.end() && memory->share >= nearly * units.front().share;
  return only_passes_on ? *memory : units.front();
}

std::string grounds_for(Bound bound, const Outcome& outcome) {
  const Profile& profile = *outcome.profile;
  if (bound == Bound::launch) {
    return fmt::format(
        "kernels run for {}, and the rest is launching, copying or waiting. Give each launch more work, fuse kernels, "
        "or launch them as a graph.",
        time_text(profile.busiest_sm_seconds));
  }
  if (bound == Bound::too_few_blocks) {
    return fmt::format(
        "on average {} of the multiprocessors have a block, and those hold {} of the warps that they could. Split the "
        "work among more blocks.",
        whole_percent(busy_sm_share(profile)), whole_percent(profile.occupancy));
  }
  if (bound == Bound::latency) {
    const bool is_limited = outcome.metric("occupancy") < bounding_share && !outcome.occupancy_limit.empty();
    return fmt::format(
        "no unit is busy for {} of the time, so warps mostly wait. Give each thread more independent work{}.",
        whole_percent(bounding_share),
        is_limited ? fmt::format(", or fit more warps: now the limit is {}", outcome.occupancy_limit) : "");
  }
  const UnitShare unit = unit_to_blame(unit_shares(outcome));
  return fmt::format("the use of {} is at {} of its peak. {}", unit.label, whole_percent(unit.share),
                     advice_on_unit(unit, outcome));
}

}  // namespace

std::vector<UnitShare> unit_shares(const Outcome& outcome) {
  std::vector<UnitShare> units;
  for (const auto& [name, label, bound, advice] : unit_words) {
    if (const auto found = outcome.profile->unit_seconds.find(name); found != outcome.profile->unit_seconds.end())
      units.push_back({label, share_of_time(found->second, outcome), bound, advice});
  }
  std::ranges::stable_sort(units, std::greater{}, &UnitShare::share);
  return units;
}

bool is_clogged_by_atomics(const Outcome& outcome) {
  const auto found = outcome.profile->unit_seconds.find("l2_atomics");
  return found != outcome.profile->unit_seconds.end() && share_of_time(found->second, outcome) > bounding_share;
}

bool is_mostly_multiply_adds(const Profile& profile) {
  const auto fma = profile.unit_seconds.find("fma");
  return fma != profile.unit_seconds.end() &&
         std::ranges::all_of(profile.unit_seconds, [&](const auto& unit) { return fma->second >= 0.8 * unit.second; });
}

Bound bound_of(const Outcome& outcome) {
  const Profile& profile = *outcome.profile;
  const std::vector<UnitShare> units = unit_shares(outcome);
  if (!units.empty() && units.front().share >= bounding_share) return units.front().bound;
  if (share_of_time(profile.busiest_sm_seconds, outcome) < bounding_share) return Bound::launch;
  if (busy_sm_share(profile) < bounding_share) return Bound::too_few_blocks;
  const bool leaves_room = outcome.metric("waves").value_or(1) < bounding_share && profile.occupancy < bounding_share;
  return leaves_room ? Bound::too_few_blocks : Bound::latency;
}

std::string_view to_text(Bound bound) {
  return std::array{"memory", "arithmetic", "latency", "too few blocks", "the launch"}.at(static_cast<size_t>(bound));
}

std::string bound_text(const Outcome& outcome) {
  const Bound bound = bound_of(outcome);
  return fmt::format("Bound by {}: {}", to_text(bound), grounds_for(bound, outcome));
}

}  // namespace warpsweep
