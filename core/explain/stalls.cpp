#include "explain/stalls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "explain/waste.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

struct StallKind {
  const char* reasons;  // In CUPTI's words, with spaces between.
  const char *text, *advice;
  bool is_for_memory = false;
};

// The first kind stands for any reason that is not listed: the warp is running, or is about to.
constexpr std::array<StallKind, 9> stall_kinds{{
    {"", "", "Work out once what does not change, and avoid dividing by a variable."},
    {"long_scoreboard", "Warps wait here for data from global memory.",
     "Have more loads in flight: load several elements, or wider ones, before using any.", true},
    {"lg_throttle tex_throttle drain", "Warps wait here while earlier global accesses are sent.",
     "Make fewer, wider accesses.", true},
    {"short_scoreboard mio_throttle", "Warps wait here for shared memory, a shuffle or a special function.",
     "Keep what is reused in registers, and read shared memory in vectors.", true},
    {"barrier", "Warps wait here for the rest of their block, at the barrier just before.",
     "Use fewer barriers: give each thread more work, and let a warp's lanes exchange by shuffles."},
    {"membar", "Warps wait here for a memory fence.", "Fence less often, or at a narrower scope."},
    {"sleeping", "Warps sleep here, or wait for another block.", ""},
    {"gmma warpgroup_arrive", "Warps wait here for the tensor cores.", ""},
    {"no_instructions imc_miss", "Warps wait here for their code or constants to be fetched.",
     "If the kernel is long, unroll it less. Every launch pays some of this."},
}};

size_t kind_of(const std::string& reason) {
  const auto kind = std::ranges::find_if(
      stall_kinds, [&](const StallKind& one) { return contains(split(one.reasons, " "), reason); });
  return kind == stall_kinds.end() ? 0 : static_cast<size_t>(kind - stall_kinds.begin());
}

}  // namespace

Cause stall_cause(const Metrics& stalls, const StallContext& context) {
  std::array<double, stall_kinds.size()> samples{};
  for (const auto& [reason, count] : stalls) samples.at(kind_of(reason)) += count;
  const auto commonest = static_cast<size_t>(std::ranges::max_element(samples) - samples.begin());
  const StallKind& kind = stall_kinds.at(commonest);
  if (commonest == 0) {
    return {fmt::format("It runs {} of the instructions.", whole_percent(context.instruction_share)),
            context.is_bound_by_memory || context.is_mostly_multiply_adds ? "" : kind.advice};
  }
  if (kind.is_for_memory && context.has_atomics) {
    return {"Warps wait here for atomics, which take turns at one address.",
            "Combine values within a warp or a block first."};
  }
  return {kind.text, kind.is_for_memory && context.is_bound_by_memory ? "" : kind.advice};
}

}  // namespace warpsweep
