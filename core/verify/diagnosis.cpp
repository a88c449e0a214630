#include "verify/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/text.hpp"

namespace warpsweep {
namespace {

struct Clearing {
  Poison outputs, scratch;
  const char* what_starts;
  const char* pronoun;
};

constexpr std::array clearings{Clearing{Poison::zeros, Poison::all_ones, "outputs start", "them"},
                               Clearing{Poison::all_ones, Poison::zeros, "scratch starts", "that"},
                               Clearing{Poison::zeros, Poison::zeros, "outputs and scratch start", "them"}};

// Whether each launch starts from zeros. A kernel that is wrong by chance, or on every other launch, will not be right
// in just this pattern.
constexpr std::array trials{true, true, false, false, true, false, true, true};
constexpr size_t fewest_trials = 3;

bool is_right_from(const ReadyCase& ready, Checker& checker, Poison outputs, Poison scratch) {
  try {
    ready.carried.restore();
    checker.start_afresh(outputs, scratch);
    checker.launch_and_check();
    return true;
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    return false;
  }
}

bool is_the_cause(const ReadyCase& ready, Checker& checker, const Clearing& clearing) {
  for (size_t i = 0; i < trials.size(); ++i) {
    if (!checker.has_time_for(1)) return i >= fewest_trials;
    const bool is_right = trials[i] ? is_right_from(ready, checker, clearing.outputs, clearing.scratch)
                                    : is_right_from(ready, checker, Poison::all_ones, Poison::all_ones);
    if (is_right != trials[i]) return false;
  }
  return true;
}

}  // namespace

std::string advice_on_clearing(const ReadyCase& ready, Checker& checker) {
  // If the tolerance is so wide that zeros would pass, clearing hides the fault and does not mend it.
  if (ready.fixture.has_wide_tolerance()) return "";
  const bool has_outputs = std::ranges::any_of(
      ready.fixture.buffers(), [](const Buffer* buffer) { return buffer->spec().role == BufferRole::output; });
  for (const Clearing& clearing : clearings) {
    const bool applies = (clearing.outputs != Poison::zeros || has_outputs) &&
                         (clearing.scratch != Poison::zeros || !ready.carried.blank_scratch().empty());
    if (!applies || !is_the_cause(ready, checker, clearing)) continue;
    const std::string remedy = ready.bound.variant().is_launcher
                                   ? "clear {} in the launcher, or use `fill: 0` if the caller clears"
                               : ready.fixture.is_described() ? "give {} `fill: 0`"
                                                              : "clear {} with launch.zero()";
    return fmt::format("right only if its {} as zeros, so {}: ", clearing.what_starts,
                       fmt::format(fmt::runtime(remedy), clearing.pronoun));
  }
  return "";
}

std::string advice_on_ranges(const Fixture& fixture) {
  std::vector<std::string> labels;
  for (const Buffer* buffer : fixture.buffers()) {
    if (buffer->spans_its_type()) labels.push_back(buffer->spec().label);
  }
  if (labels.empty()) return "";
  return fmt::format(
      "; the integers in {} span their whole type, so if they are indices, give them a range, as {} does",
      join(labels, " and "), fixture.is_described() ? "`random: [0, n - 1]`" : "s.random<T>(count, 0, n - 1)");
}

}  // namespace warpsweep
