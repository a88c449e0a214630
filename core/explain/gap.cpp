#include "explain/gap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "explain/bound.hpp"
#include "explain/stalls.hpp"
#include "explain/waste.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr double least_share_of_gap = 0.08;
constexpr size_t most_gap_causes = 4;
constexpr size_t most_lines_of_cause = 4;

using GapPlace = std::pair<std::string, int>;

// What a scheduler's time is spent on: a wait, or with none, issuing instructions.
using Spending = std::optional<Wait>;

// One case's time, in seconds of the average scheduler.
struct Budget {
  double issuing = 0, idle = 0, uneven = 0, outside = 0;
  std::map<Spending, std::map<GapPlace, double>> by_line;
};

// A profile from release 0.2 has no samples of idle schedulers, so all its waiting warps stand in.
Metrics idle_samples_of(const LineProfile& line) {
  if (!line.work.empty()) return line.idle;
  Metrics waiting = line.stalls;
  std::erase_if(waiting, [](const auto& stall) { return stall.first.ends_with("selected"); });
  return waiting;
}

void blame_atomics(Budget& budget, const Profile& profile) {
  double seconds = std::exchange(budget.outside, 0) + std::exchange(budget.uneven, 0);
  budget.idle += seconds;
  for (const Wait wait : {Wait::load, Wait::global_queue, Wait::unknown}) {
    for (const auto& line : std::exchange(budget.by_line[wait], {})) seconds += line.second;
  }
  const LineProfile& line =
      *std::ranges::max_element(profile.lines, {}, [](const LineProfile& one) { return count_of(one, Work::atomic); });
  budget.by_line[Wait::atomic][{line.file, line.line}] += seconds;
}

Budget budget_of(const Outcome& outcome) {
  const Profile& profile = *outcome.profile;
  const double time = outcome.metrics.at("time");
  // Kernels that overlap are profiled one after another, so their sum may exceed the case's time.
  const double scale = profile.busiest_sm_seconds > time ? time / profile.busiest_sm_seconds : 1;
  const auto issue = profile.unit_seconds.find("issue");
  Budget budget;
  budget.issuing = scale * (issue == profile.unit_seconds.end() ? 0 : issue->second);
  budget.idle = scale * profile.mean_sm_seconds - budget.issuing;
  budget.uneven = scale * (profile.busiest_sm_seconds - profile.mean_sm_seconds);
  budget.outside = time - scale * profile.busiest_sm_seconds;

  double instructions = 0, samples = 0;
  for (const LineProfile& line : profile.lines) {
    instructions += static_cast<double>(line.instructions);
    for (const auto& stall : idle_samples_of(line)) samples += stall.second;
  }
  for (const LineProfile& line : profile.lines) {
    const GapPlace place{line.file, line.line};
    for (const auto& [stall, count] : idle_samples_of(line))
      budget.by_line[wait_of(stall)][place] += budget.idle * count / std::max(samples, 1.0);
    // A spill's own instructions are part of its cost, and so are those of a loop that polls an mbarrier.
    const double each = budget.issuing / std::max(instructions, 1.0);
    auto others = static_cast<double>(line.instructions);
    for (const auto& [work, wait] : {std::pair{Work::local, Wait::local}, {Work::mbarrier, Wait::mbarrier}}) {
      budget.by_line[wait][place] += each * count_of(line, work);
      others -= count_of(line, work);
    }
    budget.by_line[std::nullopt][place] += each * others;
  }
  if (is_clogged_by_atomics(outcome) && !profile.lines.empty()) blame_atomics(budget, profile);
  return budget;
}

double sum_of(const std::map<GapPlace, double>& lines) {
  double sum = 0;
  for (const auto& line : lines) sum += line.second;
  return sum;
}

// The lines where the slower case spends most beyond what the quicker spends at the same line.
std::vector<GapPlace> places_of_excess(std::map<GapPlace, double> slower, const std::map<GapPlace, double>& quicker) {
  std::vector<GapPlace> places;
  for (auto& [place, seconds] : slower) {
    if (const auto same = quicker.find(place); same != quicker.end()) seconds -= same->second;
    places.push_back(place);
  }
  std::ranges::stable_sort(places, std::greater{}, [&](const GapPlace& place) { return slower[place]; });
  const double least = places.empty() ? 0 : slower[places.front()] / 4;
  std::erase_if(places, [&](const GapPlace& place) { return slower[place] <= least; });
  places.resize(std::min(places.size(), most_lines_of_cause));
  return places;
}

double waste_in(const Outcome& outcome, MemorySpace space) {
  double waste = 0;
  for (const Access& access : outcome.accesses)
    waste += access.space == space ? cost_of(access) - least_cost_of(access) : 0;
  return waste;
}

// A wait for memory may come from wasted sectors or wavefronts that the quicker case does not have. Returns the
// accesses with the commonest such waste.
std::vector<const Access*> accesses_behind(Wait wait, const Outcome& slower, const Outcome& quicker) {
  const bool is_shared = wait == Wait::shared || wait == Wait::shared_or_special;
  if (!is_shared && wait != Wait::load && wait != Wait::global_queue) return {};
  const MemorySpace space = is_shared ? MemorySpace::shared : MemorySpace::global;
  if (waste_in(slower, space) <= 1.5 * waste_in(quicker, space)) return {};
  std::vector<const Access*> accesses;
  for (const auto& [access, share] : costly_accesses(slower)) {
    if (access->space == space && (accesses.empty() || waste_text(*access) == waste_text(*accesses.front())))
      accesses.push_back(access);
  }
  return accesses;
}

double instructions_in(const Outcome& outcome) {
  double sum = 0;
  for (const LineProfile& line : outcome.profile->lines) sum += static_cast<double>(line.instructions);
  return sum;
}

GapCause describe(const Spending& spending, std::vector<GapPlace> places, const Outcome& slower,
                  const Outcome& quicker) {
  LineProfile lines;
  for (const LineProfile& line : slower.profile->lines) {
    if (contains(places, GapPlace{line.file, line.line})) add_to(lines, line);
  }
  GapCause found;
  if (!spending) {
    const double ratio = instructions_in(slower) / std::max(instructions_in(quicker), 1.0);
    found.cause = {fmt::format("It runs {:.2f} times as many instructions.", ratio),
                   advice_on(Wait::running, lines, slower)};
  } else if (const auto accesses = accesses_behind(*spending, slower, quicker); !accesses.empty()) {
    found.cause = {fmt::format("Warps wait {}: {}.", wait_text(*spending), waste_text(*accesses.front())),
                   advice_text(*accesses.front())};
    places.clear();
    for (const Access* access : accesses) places.emplace_back(access->file, access->line);
  } else {
    found.cause = {fmt::format("Warps wait {}.", wait_text(*spending)),
                   spending == Wait::running ? "" : advice_on(*spending, lines, slower)};
  }
  const std::vector<LineCost> costs = line_costs(slower);
  for (const GapPlace& place : places) {
    const auto is_there = [&](const LineCost& cost) { return GapPlace{cost.file, cost.line} == place; };
    std::ranges::copy_if(costs, std::back_inserter(found.lines), is_there);
  }
  // A kernel with no source lines is most likely a library's, which the user cannot change.
  if (std::ranges::all_of(places, [](const GapPlace& place) { return place.second == 0; })) found.cause.advice.clear();
  return found;
}

Cause uneven_cause(const Outcome& slower) {
  const double waves = slower.metric("waves").value_or(0);
  const std::string text = "Multiprocessors have no block while others still work";
  if (waves == 0 || waves - std::floor(waves) > 0.9 || waves == std::floor(waves))
    return {text + ".", "Even out the blocks' work."};
  if (waves < 1) return {text + ".", "Split the work among more blocks."};
  return {fmt::format("{}: its grid is {:.2f} waves, so the last wave is partial.", text, waves),
          "Choose a tile that gives whole waves, or split the work among many more blocks."};
}

}  // namespace

Gap account_of_gap(const Outcome& slower, const Outcome& quicker) {
  const Budget slow = budget_of(slower);
  Budget quick = budget_of(quicker);
  Gap gap{slow.issuing - quick.issuing,
          slow.idle - quick.idle,
          slow.uneven - quick.uneven,
          slow.outside - quick.outside,
          {}};
  const double least = least_share_of_gap * (slower.metrics.at("time") - quicker.metrics.at("time"));
  // Warps that wait longer for one thing wait less for others, so what has grown is scaled down to the net growth.
  std::map<Spending, double> growth;
  double all_growth = 0;
  for (const auto& [spending, lines] : slow.by_line)
    all_growth += growth[spending] = std::max(sum_of(lines) - sum_of(quick.by_line[spending]), 0.0);
  for (const auto& [spending, grown] : growth) {
    const double seconds = grown > 0 ? grown * std::min((gap.issuing + gap.idle) / all_growth, 1.0) : 0;
    if (seconds <= least || spending == Wait::unknown) continue;
    gap.causes.push_back(
        describe(spending, places_of_excess(slow.by_line.at(spending), quick.by_line[spending]), slower, quicker));
    gap.causes.back().seconds = seconds;
  }
  if (gap.uneven > least) gap.causes.push_back({gap.uneven, uneven_cause(slower)});
  if (gap.outside > least)
    gap.causes.push_back({gap.outside, {"No kernel has a warp: it launches, copies or waits.", ""}});
  std::ranges::stable_sort(gap.causes, std::greater{}, &GapCause::seconds);
  gap.causes.resize(std::min(gap.causes.size(), most_gap_causes));
  return gap;
}

}  // namespace warpsweep
