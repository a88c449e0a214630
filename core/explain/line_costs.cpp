#include "explain/line_costs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "explain/bound.hpp"
#include "explain/stalls.hpp"
#include "explain/waste.hpp"

namespace warpsweep {
namespace {

constexpr size_t most_costly_lines = 8;
constexpr double least_telling_share = 0.05;
constexpr double lanes_of_warp = 32;

using Place = std::pair<std::string, int>;

// Sums over a line, or over a whole case.
struct Sums {
  double samples = 0, instructions = 0, lanes = 0, local_sectors = 0;
  double requests = 0, traffic = 0;
  double shared_requests = 0, shared_lanes = 0;

  void add(const Access& access) {
    requests += static_cast<double>(access.counts.requests);
    if (!is_global(access)) {
      shared_requests += static_cast<double>(access.counts.requests);
      shared_lanes += static_cast<double>(access.counts.lanes);
    }
    traffic += cost_of(access);
  }
  void add(const LineProfile& line) {
    for (const auto& stall : line.stalls) samples += stall.second;
    instructions += static_cast<double>(line.instructions);
    lanes += static_cast<double>(line.lanes);
    local_sectors += static_cast<double>(line.local_sectors);
  }
};

double share_in(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Advice that suits several causes of a line is given once, after the last of those causes.
void add_cause(LineCost& cost, double weight, Cause cause) {
  cost.weight = std::max(cost.weight, weight);
  for (Cause& earlier : cost.causes) {
    if (earlier.advice == cause.advice) earlier.advice.clear();
  }
  cost.causes.push_back(std::move(cause));
}

// A divergent branch leaves lanes idle in all its instructions. A short branch becomes predicates, which show only in
// the lanes of accesses. Only shared accesses are used, since a GPU's profile cannot tell a few full global requests
// from many sparse requests.
void add_divergence(LineCost& cost, const Sums& line, const Sums& all) {
  const double idle_instructions = share_in(line.instructions - line.lanes / lanes_of_warp, all.instructions);
  const double idle_requests = share_in(line.shared_requests - line.shared_lanes / lanes_of_warp, all.requests);
  const double lanes = share_in(line.lanes, line.instructions);
  const double request_lanes = share_in(line.shared_lanes, line.shared_requests);
  const bool branches = idle_instructions > 2 * least_telling_share && lanes < 0.6 * lanes_of_warp;
  const bool is_predicated = idle_requests > 4 * least_telling_share && request_lanes < 0.4 * lanes_of_warp;
  if (!branches && !is_predicated) return;
  add_cause(cost, branches ? idle_instructions : idle_requests,
            {fmt::format("The warps diverge: on average {} of their 32 lanes work here.",
                         one_decimal(branches ? lanes : request_lanes)),
             "Give the work to neighbouring threads, so that whole warps take one side of a branch."});
}

void add_profile(LineCost& cost, const LineProfile& profile, const Sums& line, const Sums& all) {
  cost.instructions = profile.instructions;
  cost.stall_share = share_in(line.samples, all.samples);
  cost.weight = std::max(cost.weight, cost.stall_share);
  add_divergence(cost, line, all);
  if (const double share = share_in(line.local_sectors, all.traffic + all.local_sectors); share > least_telling_share) {
    add_cause(cost, share, {"It uses local memory, for spilled registers or an array.", local_memory_advice, share});
  }
}

Wait commonest_wait(const LineProfile& line) {
  std::map<Wait, double> samples{{Wait::running, 0}};
  for (const auto& [stall, count] : line.stalls) samples[wait_of(stall)] += count;
  return std::ranges::max_element(samples, {}, &std::pair<const Wait, double>::second)->first;
}

// Lines that mostly wait for the same thing, and that the same advice suits, are added up and have one sentence.
void add_waits(std::map<Place, LineCost>& costs, const Outcome& outcome, const Sums& all) {
  struct Like {
    double stall_share = 0;
    LineProfile sum;
    std::vector<LineCost*> lines;
  };
  std::map<std::pair<Wait, std::string>, Like> groups;
  for (const LineProfile& line : outcome.profile->lines) {
    const Place place{line.file, line.line};
    if (costs[place].stall_share < least_telling_share / 4) continue;
    const bool clogs = is_clogged_by_atomics(outcome) && count_of(line, Work::atomic) > 0;
    const Wait wait = clogs ? Wait::atomic : commonest_wait(line);
    Like& like = groups[{wait, wait == Wait::running ? advice_on(wait, line, outcome) : ""}];
    like.stall_share += costs[place].stall_share;
    add_to(like.sum, line);
    like.lines.push_back(&costs[place]);
  }
  for (const auto& [key, like] : groups) {
    const Wait wait = key.first;
    if (like.stall_share < least_telling_share || wait == Wait::unknown) continue;
    const std::string text =
        wait == Wait::running
            ? fmt::format("{} {} of the instructions.", like.lines.size() > 1 ? "Together they run" : "It runs",
                          whole_percent(share_in(static_cast<double>(like.sum.instructions), all.instructions)))
            : fmt::format("Warps wait {}.", wait_text(wait));
    // Where a line has another cause, the waits follow from that.
    const bool is_explained =
        std::ranges::any_of(like.lines, [](const LineCost* line) { return !line->causes.empty(); });
    const std::string advice = is_explained ? "" : advice_on(wait, like.sum, outcome);
    for (LineCost* line : like.lines) line->causes.push_back({text, advice});
  }
}

}  // namespace

std::vector<LineCost> line_costs(const Outcome& outcome) {
  std::map<Place, LineCost> costs;
  std::map<Place, Sums> sums;
  Sums all;
  for (const Access& access : outcome.accesses) {
    LineCost& cost = costs[{access.file, access.line}];
    (is_global(access) ? cost.sectors : cost.wavefronts) += cost_of(access);
    (is_global(access) ? cost.least_sectors : cost.least_wavefronts) += least_cost_of(access);
    sums[{access.file, access.line}].add(access);
    all.add(access);
  }
  for (const auto& [access, share] : costly_accesses(outcome)) {
    const std::string text = waste_text(*access) + (access->is_estimate ? ", by an estimate." : ".");
    add_cause(costs[{access->file, access->line}], share, {"E" + text.substr(1), advice_text(*access), share});
  }
  if (outcome.profile) {
    for (const LineProfile& line : outcome.profile->lines) {
      sums[{line.file, line.line}].add(line);
      all.add(line);
    }
    for (const LineProfile& line : outcome.profile->lines)
      add_profile(costs[{line.file, line.line}], line, sums[{line.file, line.line}], all);
    add_waits(costs, outcome, all);
  }
  std::vector<LineCost> lines;
  for (auto& [place, cost] : costs) {
    std::tie(cost.file, cost.line) = place;
    // Code with no source lines is most likely a library's, which the user cannot change.
    if (cost.line == 0) std::ranges::for_each(cost.causes, [](Cause& cause) { cause.advice.clear(); });
    lines.push_back(std::move(cost));
  }
  std::ranges::stable_sort(lines, std::greater{}, &LineCost::weight);
  return lines;
}

// Where warps wait evenly all over a long kernel, no line has a cause, and the heaviest lines are given anyway.
std::vector<LineCost> costly_lines(const Outcome& outcome) {
  std::vector<LineCost> lines = line_costs(outcome);
  const auto lacks_cause = [](const LineCost& line) { return line.causes.empty(); };
  if (!outcome.profile || !std::ranges::all_of(lines, lacks_cause)) std::erase_if(lines, lacks_cause);
  lines.resize(std::min(lines.size(), most_costly_lines));
  return lines;
}

}  // namespace warpsweep
