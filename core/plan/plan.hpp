// From a spec and the benchmarks' descriptions to the cases to run.
#pragma once

#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "model/benchmark.hpp"
#include "plan/listing.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

struct Plan {
  std::deque<Case> cases;  // Each once, grouped by problem. For a search, just a few of each variant, to try building.
  size_t problem_count = 0;
  std::vector<Plugin> plugins;  // Those that the cases use, with only the benchmarks that they use.
  std::vector<DataFile> data;
  std::string why_empty;  // If there is no case, the conditions that rule them out.
  std::optional<Search> search;
  std::map<std::pair<std::string, std::string>, SpaceSize> sizes;  // Of a search, by benchmark and variant.
};

struct PlanLimits {
  double combinations = 10e6;  // Before `where`. A spec with more must be listed within `work`.
  double cases = 2e6;
  double work = Listing::second_of_work;
};

Plan make_plan(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind, PlanLimits most = {});

// One of `count` runs of consecutive cases, which together are the plan.
struct Shard {
  uint64_t index = 0, count = 1;

  [[nodiscard]] bool holds(uint64_t position, uint64_t case_count) const {
    return position * count / case_count == index;
  }
  // The position of its first case, and that of the next shard's.
  [[nodiscard]] uint64_t first(uint64_t case_count) const { return (index * case_count + count - 1) / count; }
  [[nodiscard]] uint64_t end(uint64_t case_count) const { return Shard{index + 1, count}.first(case_count); }
};

// "2/8".
Shard parse_shard(const std::string& text);

}  // namespace warpsweep
