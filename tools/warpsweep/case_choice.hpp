// The operand CASE of `explain`.
#pragma once

#include "results/ranking.hpp"
#include "store/run.hpp"

namespace warpsweep::cli {

// The start of one case's id; or else, for each problem, `best`, `baseline`, or a variant's name for its fastest case.
class CaseChoice {
 public:
  // Throws a UserError if it chooses nothing.
  CaseChoice(const Run& run, const Races& races, std::string word);

  // Null if the race has no such case.
  [[nodiscard]] const Summary* in(const Race& race) const;
  // Null unless it was given by its id.
  [[nodiscard]] const Summary* single() const { return single_; }

 private:
  std::string word_;
  const Summary* single_ = nullptr;
};

}  // namespace warpsweep::cli
