// Each contest's winner, with what `warpsweep best` needs to print it.
#pragma once

#include "results/results.hpp"

namespace warpsweep {

// A knob or macro whose values all give one binary and one launch.
struct IdleKnob {
  std::string name;
  std::vector<Value> values;
};

// Those of the contest's winner. Empty if the contest has none.
std::vector<IdleKnob> idle_knobs_of(const Contest& contest);

struct Winner {
  const Contest* contest = nullptr;
  std::shared_ptr<const Record> record;
  std::vector<MacroValue> macros;  // The macros that the winning case was built with.
  Objective objective;
  std::vector<IdleKnob> idle_knobs{};
  const Source* source = nullptr;  // Null for a built plugin.
  // These need the source's text and the spec, and `winner_of` leaves them unset.
  std::vector<std::string> flags{};  // For the user's own nvcc.
  bool is_cooperative = false;
  std::optional<Dim3> cluster{};
  // If `record` is for a problem that was not swept, and so has no time: the contest's problem is the nearest that was.
  bool is_for_unswept_problem = false;
  // The least target for which nvcc makes the code that was tuned, such as "sm_90a". Empty if any will do.
  std::string needed_target{};
};

// The contest must have a winner. The result points into both arguments.
Winner winner_of(const Contest& contest, const Manifest& manifest);

}  // namespace warpsweep
