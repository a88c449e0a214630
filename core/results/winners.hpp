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
  // These need the source's text and the spec, and `winners_of` leaves them unset.
  std::vector<std::string> flags{};  // For the user's own nvcc.
  bool is_cooperative = false;
  std::optional<Dim3> cluster{};
};

// The winners in the contests' order, pointing into `contests` and `manifest`. A contest with no ranked case is left
// out.
std::vector<Winner> winners_of(const Contests& contests, const Manifest& manifest);

}  // namespace warpsweep
