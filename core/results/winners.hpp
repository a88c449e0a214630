// Each contest's winner, with what `warpsweep best` needs to print it.
#pragma once

#include "results/results.hpp"

namespace warpsweep {

struct Winner {
  const Contest* contest = nullptr;
  std::shared_ptr<const Record> record;
  std::vector<MacroValue> macros;  // The macros that the winning case was built with.
  Objective objective;
};

// The winners in the contests' order, pointing into `contests`. A contest with no ranked case is left out.
std::vector<Winner> winners_of(const Contests& contests, const Manifest& manifest);

}  // namespace warpsweep
