#include "explain/stalls.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "explain/bound.hpp"
#include "explain/waste.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

struct WaitWords {
  const char* stalls;  // With spaces between.
  const char* text;
};

// In the order of Wait.
constexpr auto wait_words = std::to_array<WaitWords>({
    {"", "for earlier arithmetic"},
    {"unknown", "for an earlier instruction"},
    {"load long_scoreboard", "for data from global memory"},
    {"store lg_throttle tex_throttle drain", "while earlier global accesses are sent"},
    {"local", "for local memory, which holds spilled registers or an array"},
    {"atomic", "for atomics"},
    {"shared", "for shared memory"},
    {"short_scoreboard mio_throttle", "for shared memory, a shuffle or a special function"},
    {"shuffle", "for shuffles"},
    {"special reciprocal", "for a special function or a conversion"},
    {"async_copy tensor_copy", "for asynchronous copies"},
    {"mbarrier", "at an mbarrier, for a copy to arrive or for other warps"},
    {"barrier", "at a barrier, for the rest of their block"},
    {"membar", "for a memory fence"},
    {"sleeping", "in a sleep, or for another block"},
    {"tensor gmma warpgroup_arrive", "for the tensor cores"},
    {"no_instructions imc_miss", "for their code or constants to be fetched"},
});

constexpr const char* fewer_divisions =
    "Divide only by constants, or multiply by a reciprocal that is worked out once.";

// A division by a variable is one reciprocal among some 20 instructions, or a call of one of nvcc's routines.
bool divides(const LineProfile& lines) {
  return count_of(lines, Work::reciprocal) > 0.01 * static_cast<double>(lines.instructions);
}

bool is_mostly_narrow(const LineProfile& lines) {
  const double accesses = count_of(lines, Work::load) + count_of(lines, Work::store) + count_of(lines, Work::shared);
  return static_cast<double>(lines.narrow_accesses) > accesses / 2;
}

// A kernel that loops over tiles works mostly from shared memory, and each of its warps passes many barriers.
bool loops_over_tiles(const LineProfile& all, const Outcome& outcome) {
  const double warps = outcome.grid && outcome.block ? outcome.grid->volume() * outcome.block->volume() / 32 : HUGE_VAL;
  return count_of(all, Work::barrier) >= 4 * warps && count_of(all, Work::shared) > count_of(all, Work::load);
}

std::string advice_on_running(const LineProfile& lines, const Outcome& outcome) {
  if (divides(lines)) return fewer_divisions;
  const bool is_overhead =
      lines.work.empty() || count_of(lines, Work::other) > 0.5 * static_cast<double>(lines.instructions);
  return is_overhead && !is_mostly_multiply_adds(*outcome.profile) ? "Work out once what does not change." : "";
}

}  // namespace

Wait wait_of(std::string_view stall) {
  const auto* found =
      std::ranges::find_if(wait_words, [&](const WaitWords& one) { return contains(split(one.stalls, " "), stall); });
  return found == wait_words.end() ? Wait::running : static_cast<Wait>(found - wait_words.begin());
}

std::string_view wait_text(Wait wait) { return wait_words.at(static_cast<size_t>(wait)).text; }

std::string advice_on(Wait wait, const LineProfile& lines, const Outcome& outcome) {
  LineProfile all;
  for (const LineProfile& line : outcome.profile->lines) add_to(all, line);
  // Where a unit is at its peak, warps must wait for it, however early they ask.
  const std::vector<UnitShare> units = unit_shares(outcome);
  const bool can_be_hidden =
      (units.empty() || units.front().share < near_peak_share) && !is_clogged_by_atomics(outcome);
  const auto given = [](bool holds, const char* advice) { return holds ? advice : ""; };
  switch (wait) {
    case Wait::running: return bound_of(outcome) == Bound::memory ? "" : advice_on_running(lines, outcome);
    case Wait::load:
      if (loops_over_tiles(all, outcome))
        return given(can_be_hidden, "Prefetch: start the next tile's loads before the work on this one.");
      return given(can_be_hidden, "Have more loads in flight: load several elements before using any.");
    case Wait::global_queue: return given(can_be_hidden && is_mostly_narrow(lines), "Make fewer, wider accesses.");
    case Wait::local: return local_memory_advice;
    case Wait::atomic: return atomics_advice;
    case Wait::shared:
      return given(is_mostly_narrow(lines), "Keep what is reused in registers, and access shared memory in vectors.");
    case Wait::special: return given(divides(lines), fewer_divisions);
    case Wait::async_copy:
    case Wait::mbarrier:
      return given(can_be_hidden && count_of(all, Work::tensor_copy) + count_of(all, Work::async_copy) > 0,
                   "Use more stages, so that more copies are in flight.");
    case Wait::barrier:
      return given(can_be_hidden && worst_access(outcome) == nullptr,
                   "Use fewer barriers, or even out the warps' work before them.");
    case Wait::fence: return "Fence less often, or at a narrower scope.";
    case Wait::fetch: return "If the kernel is long, unroll it less. Every launch pays some of this.";
    default: return "";
  }
}

void add_to(LineProfile& sum, const LineProfile& line) {
  sum.instructions += line.instructions;
  sum.narrow_accesses += line.narrow_accesses;
  for (const auto& [work, count] : line.work) sum.work[work] += count;
}

double count_of(const LineProfile& lines, Work work) {
  const auto found = lines.work.find(to_text(work));
  return found == lines.work.end() ? 0 : found->second;
}

}  // namespace warpsweep
