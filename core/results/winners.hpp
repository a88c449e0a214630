// Each problem's winner.
#pragma once

#include "results/results.hpp"

namespace warpsweep {

struct Winner {
  const Contest* contest = nullptr;
  std::shared_ptr<const Record> record;
  std::vector<MacroValue> macros;  // As it was built.
  Objective objective;
};

// In the contests' order, without those in which no case has what they are ranked by.
std::vector<Winner> winners_of(const Contests& contests, const Manifest& manifest);

}  // namespace warpsweep
